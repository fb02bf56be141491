#include "gpu/module.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* A cubin runs on its own architecture and on later ones of the same generation. 0 when it holds no kernel. */
static unsigned arch_of(const struct image *image)
{
    kernel_list kernels = {0};
    struct error err;

    if (image->arch || image->kind == IMAGE_PTX)
        return image->arch;
    cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, &kernels, &err);
    unsigned arch = kernels.count ? (unsigned)strtoul(kernels.at[0].arch + strlen("sm_"), NULL, 10) : 0;
    cubin_free_kernels(&kernels);
    return arch;
}

/* Moves the images of this kind for the newest architecture that the GPU takes into `chosen`. */
static void choose(const struct gpu *gpu, image_list *images, enum image_kind kind, image_list *chosen)
{
    int best = -1;

    VEC_EACH (image, images) {
        image->arch = arch_of(image);
        if (image->kind == kind && image->arch <= gpu->arch &&
            (kind == IMAGE_PTX || image->arch / 10 == gpu->arch / 10) && (int)image->arch > best)
            best = (int)image->arch;
    }
    VEC_EACH (image, images) {
        if (image->kind == kind && (int)image->arch == best) {
            VEC_PUSH(chosen, *image);
            image->bytes = (struct text){0};
        }
    }
}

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

int module_prepare(const struct gpu *gpu, image_list *images, kernel_list *kernels, struct error *err)
{
    image_list chosen = {0};

    choose(gpu, images, IMAGE_CUBIN, &chosen);
    if (!chosen.count)
        choose(gpu, images, IMAGE_PTX, &chosen);
    if (!chosen.count && !images->at[0].arch)
        return error_set(err, -EINVAL, "the file holds no kernel");
    if (!chosen.count)
        return error_set(err, -EINVAL,
                         "the code is for sm_%u, and the GPU (%s) is sm_%u; compile it with -arch=sm_%u",
                         images->at[0].arch, gpu->name, gpu->arch, gpu->arch);
    images_free(images);
    *images = chosen;
    VEC_EACH (image, images)
        if ((needs_linking(image) && link_image(gpu, image, err) < 0) ||
            cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, kernels, err) < 0)
            return err->code;
    return 0;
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
