#include "device/module.h"

#include "device/choice.h"
#include "device/signature.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

static bool needs_linking(const struct image *image)
{
    Elf64_Ehdr header;

    if (image->kind == IMAGE_PTX || !cubin_recognise(image->bytes.data, image->bytes.length))
        return image->kind == IMAGE_PTX;
    memcpy(&header, image->bytes.data, sizeof(header));
    return header.e_type == ET_REL;
}

static int link_image(const struct gpu *gpu, struct image *image, struct error *err)
{
    static char log[800];
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof(log)}; /* NOLINT(performance-no-int-to-ptr): the driver's convention */
    bool ptx = image->kind == IMAGE_PTX;
    CUlinkState state;
    void *cubin;
    size_t length;

    if (driver_check(gpu, gpu->cuLinkCreate_v2(COUNT(options), options, values, &state), "start the linker", err) <
        0)
        return err->code;
    if (gpu->cuLinkAddData_v2(state, ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN, image->bytes.data,
                              image->bytes.length + ptx, "input", 0, NULL, NULL) != CUDA_SUCCESS ||
        gpu->cuLinkComplete(state, &cubin, &length) != CUDA_SUCCESS)
        return error_set(err, -EINVAL, "the driver cannot %s: %s",
                         ptx ? "compile the PTX" : "link the object by itself; run the device-linked file", log);
    text_fini(&image->bytes);
    text_add(&image->bytes, cubin, length);
    image->kind = IMAGE_CUBIN;
    return 0;
}

/* With no name, any kernel will do. */
static bool has_kernel(const kernel_list *kernels, const char *name)
{
    VEC_EACH (kernel, kernels)
        if (!name || signature_matches(kernel->symbol, name))
            return true;
    return false;
}

static bool may_hold_kernel(const struct image *image, const char *name)
{
    kernel_list kernels = {0};
    struct error err;

    if (image->kind == IMAGE_PTX)
        return strstr(text_string(&image->bytes), ".entry") != NULL;
    cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, &kernels, &err);
    bool holds = has_kernel(&kernels, name);
    cubin_free_kernels(&kernels);
    return holds;
}

static bool unit_fits(const struct gpu *gpu, const image_list *images, size_t unit)
{
    VEC_EACH (image, images)
        if (image->unit == unit && choice_fits(image, gpu->arch))
            return true;
    return false;
}

/* Fails if the kernel may be among the code that this GPU can't run. */
static int blame_architecture(const struct gpu *gpu, const image_list *images, const char *name, struct error *err)
{
    VEC_EACH (image, images)
        if (!unit_fits(gpu, images, image->unit) && may_hold_kernel(image, name))
            return error_set(err, -EINVAL,
                             "the code is for sm_%u%.1s, and the GPU (%s) is sm_%u; compile it with -arch=sm_%u",
                             image->arch, &image->suffix, gpu->name, gpu->arch, gpu->arch);
    return 0;
}

/* Adds a copy of the image to `ready`, as a cubin that can be loaded. */
static int make_ready(const struct gpu *gpu, const struct image *image, image_list *ready, kernel_list *kernels,
                      struct error *err)
{
    struct image copy = {.kind = image->kind};

    text_add(&copy.bytes, image->bytes.data, image->bytes.length);
    if ((needs_linking(&copy) && link_image(gpu, &copy, err) < 0) ||
        cubin_read(copy.bytes.data, copy.bytes.length, KERNELS_ONLY, kernels, err) < 0) {
        text_fini(&copy.bytes);
        return err->code;
    }
    VEC_PUSH(ready, copy);
    return 0;
}

int module_prepare(const struct gpu *gpu, image_list *images, const char *name, kernel_list *kernels,
                   struct error *err)
{
    image_list ready = {0};
    int rc = 0;

    choice_read_targets(images);
    /* Compiling a library's PTX can take minutes, so it is left alone when a cubin has the named kernel. */
    for (enum image_kind kind = IMAGE_CUBIN; kind >= IMAGE_PTX && !(name && has_kernel(kernels, name)); kind--)
        VEC_EACH (image, images)
            if (image->kind == kind && choice_is_best(images, image, gpu->arch) &&
                (kind == IMAGE_CUBIN || may_hold_kernel(image, name)) &&
                make_ready(gpu, image, &ready, kernels, err) < 0)
                rc = err->code;
    /* One object's trouble doesn't keep another's kernel from running. */
    if (has_kernel(kernels, name))
        rc = 0;
    else if (rc == 0)
        rc = blame_architecture(gpu, images, name, err);
    images_free(images);
    *images = ready;
    return rc;
}

int module_load(const struct gpu *gpu, const image_list *images, const char *symbol, CUmodule *module,
                CUfunction *function, struct error *err)
{
    int rc = error_set(err, -ENOENT, "no cubin holds %s", symbol);

    for (size_t i = 0; i < images->count && rc < 0; i++) {
        const struct text *cubin = &images->at[i].bytes;

        if (!memmem(cubin->data, cubin->length, symbol, strlen(symbol) + 1))
            continue;
        rc = driver_check(gpu, gpu->cuModuleLoadData(module, cubin->data), "load the cubin", err);
        if (rc == 0)
            rc = driver_check(gpu, gpu->cuModuleGetFunction(function, *module, symbol), "load the kernel", err);
    }
    return rc;
}

int module_find_variable(const struct gpu *gpu, CUmodule module, const char *name, CUdeviceptr *address,
                         size_t *bytes, struct error *err)
{
    AUTO_STRINGS struct strings scopes = {0};
    AUTO_TEXT struct text mangled = {0};

    strings_add_split(&scopes, name, ':');
    text_puts(&mangled, "_ZN");
    VEC_EACH (scope, &scopes)
        text_printf(&mangled, "%zu%s", strlen(*scope), *scope);
    text_puts(&mangled, "E");
    if (gpu->cuModuleGetGlobal_v2(address, bytes, module, name) == CUDA_SUCCESS ||
        gpu->cuModuleGetGlobal_v2(address, bytes, module, mangled.data) == CUDA_SUCCESS)
        return 0;
    return error_set(err, -EINVAL, "--symbol: the module has no __device__ or __constant__ variable named %s",
                     name);
}
