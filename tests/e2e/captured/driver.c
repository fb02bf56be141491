/*
 * Stands in for the driver and CUPTI together. Its device memory is host memory, at other addresses in each
 * process, and it plays the kernels of played.cu by their names. A cubin's variables are real, and its `bias`
 * changes the outputs. With a variable `strays` its kernels write `weight`, and with `faults` they fault. A block
 * takes 10 us, or twice that when the kernel's code has fewer bytes than SMALL_CODE_IS_SLOW.
 * Each stream has a context of its own, with the same handle. A kernel in such a stream runs only once that context
 * is waited for.
 */
#include <cupti.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#undef cuEventElapsedTime

#define ENTRY(name, ...) \
    int stub_##name(__VA_ARGS__) __asm__(#name); \
    int stub_##name(__VA_ARGS__)
#define SUCCEEDS(name) \
    ENTRY(name, void) \
    { \
        return 0; \
    }
#define GIVES(name, statement, ...) \
    ENTRY(name, __VA_ARGS__) \
    { \
        statement; \
        return 0; \
    }

/* clang-format off */
SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventRecord) SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuGetErrorString) SUCCEEDS(cuDriverGetVersion) SUCCEEDS(cuLinkCreate_v2) SUCCEEDS(cuLinkAddData_v2)
SUCCEEDS(cuLinkComplete) SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor)
SUCCEEDS(cuMemHostGetDevicePointer_v2) SUCCEEDS(cuStreamWaitValue32_v2) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuArray3DCreate_v2) SUCCEEDS(cuMemcpy3D_v2) SUCCEEDS(cuArray3DGetDescriptor_v2)
SUCCEEDS(cuCtxGetDevice) SUCCEEDS(cuKernelGetParamInfo) SUCCEEDS(cuTexObjectGetTextureDesc)
SUCCEEDS(cuptiEnableCallback) SUCCEEDS(cuptiGetResultString) SUCCEEDS(cuptiActivityEnable)

enum { N = 64 };

struct module { char *image; int launches; };
struct function { struct module *module; const struct play *play; const char *symbol; int cluster[3]; };
struct view { int count; float *in, *out; };
struct node { struct node *next; long value; };

static CUpti_CallbackFunc callback;
static CUpti_BuffersCallbackCompleteFunc take_records;
static CUpti_ActivityKernel9 *records;
static size_t record_count, flushed_count;
static CUDA_RESOURCE_DESC textures[16];
static float last_us;
static int is_recording, fault, cluster_blocks;
static _Thread_local void *current_context;
static struct { void *context; struct function *function; void **parameters; } queued;

static void tell(CUpti_CallbackId id, CUpti_ApiCallbackSite site, const void *params)
{
    CUpti_CallbackData data = {site, "", params, &(CUresult){0}, .correlationId = (uint32_t)record_count + 1};

    if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx)
        data.symbolName = ((const struct function *)((const cuLaunchKernelEx_params *)params)->f)->symbol;
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static char *allocate(size_t bytes)
{
    static char *next;

    if (!next)
        next = mmap(NULL, 1 << 28, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    next += (bytes + 255) / 256 * 256;
    return next - (bytes + 255) / 256 * 256;
}

static Elf64_Shdr *sections_of(const char *image) { return (Elf64_Shdr *)(image + ((const Elf64_Ehdr *)image)->e_shoff); }

static void *find_symbol(const struct module *module, const char *name, size_t *bytes)
{
    Elf64_Shdr *sections = sections_of(module->image), *table = sections;

    while (table->sh_type != SHT_SYMTAB)
        table++;
    Elf64_Sym *symbols = (Elf64_Sym *)(module->image + table->sh_offset);
    for (Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof(*symbol); symbol++) {
        *bytes = symbol->st_size;
        if (!strcmp(module->image + sections[table->sh_link].sh_offset + symbol->st_name, name))
            return module->image + sections[symbol->st_shndx].sh_offset + symbol->st_value;
    }
    return NULL;
}

#define VARIABLE(type, name) (*(type *)find_symbol(module, name, &(size_t){0}))
#define PARAMETER(type, index) (*(type *)parameters[index])
#define PLAY(name, statement) \
    static void name(const struct module *module, void **parameters) \
    { \
        for (int i = 0, bias = VARIABLE(int, "bias"); i < N; i++) \
            statement; \
    }
PLAY(plain, PARAMETER(float *, 0)[i] = PARAMETER(float *, 1)[i] * PARAMETER(float, 2) * (1 + bias * 1e-6f))
PLAY(in_struct, PARAMETER(struct view, 0).out[i] += PARAMETER(struct view, 0).in[i] * (1 + bias * 1e-6f))
PLAY(by_table, PARAMETER(float **, 0)[i % 2][i] += 1 + bias)
PLAY(to_end, PARAMETER(int *, 0)[i] = PARAMETER(int *, 1) - PARAMETER(int *, 0) + bias)
PLAY(relink, PARAMETER(struct node *, 0)[i] = ((struct node){PARAMETER(struct node *, 0) + (i + 1 + bias) % N, i + 1}))
PLAY(with_globals, VARIABLE(float *, "target")[i] = VARIABLE(float, "weight") + bias + VARIABLE(int, "calls")++)
PLAY(textured, PARAMETER(float *, 0)[i] = ((float *)textures[PARAMETER(CUtexObject, 1)].res.linear.devPtr)[i] + 1 + bias)
PLAY(halve, PARAMETER(long *, 0)[i] = PARAMETER(long *, 0)[i] / 2 + bias)
PLAY(by_chance, PARAMETER(long *, 0)[i] = (long)&records / 4096 + bias)
PLAY(racing, PARAMETER(float *, 0)[i] = 1 + bias * 1e-3f + !!module->launches * 1e-6f)
PLAY(ranks, PARAMETER(int *, 0)[i] = 100 * cluster_blocks + i % cluster_blocks + bias)
PLAY(stretch, PARAMETER(unsigned *, 0)[i] += 1 + bias)

static const struct play {
    const char *name;
    void (*run)(const struct module *, void **);
    size_t sizes[4];
} plays[] = {{"plain", plain, {8, 8, 4}}, {"in_struct", in_struct, {24}}, {"by_table", by_table, {8}},
             {"to_end", to_end, {8, 8}}, {"relink", relink, {8}}, {"with_globals", with_globals},
             {"textured", textured, {8, 8}}, {"halve", halve, {8}}, {"by_chance", by_chance, {8}},
             {"racing", racing, {8}}, {"ranks", ranks, {8}}, {"stretch", stretch, {8}}, {0}};

GIVES(cuDeviceGetCount, *count = 1, int *count)
GIVES(cuDeviceGetName, strcpy(name, "Stand-in"), char *name)
GIVES(cuDeviceGetAttribute, *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9
      : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 2048, int *value, int which)
#define CLUSTER_AXIS (unsigned)(which - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)
GIVES(cuFuncGetAttribute, *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
      : CLUSTER_AXIS < 3 ? function->cluster[CLUSTER_AXIS] : 0, int *value, int which, struct function *function)
GIVES(cuFuncSetAttribute, if (CLUSTER_AXIS < 3) function->cluster[CLUSTER_AXIS] = value, struct function *function, int which, int value)
GIVES(cuCtxSetCurrent, current_context = context, void *context)
GIVES(cuStreamGetCtx, *context = stream, void *stream, void **context)
GIVES(cuStreamIsCapturing, *status = is_recording, void *stream, int *status)
GIVES(cuStreamBeginRecaptureToGraph, is_recording = 1, void) /* as with a CUPTI that is too old to report it */
GIVES(cuFuncGetName, *name = function->symbol, const char **name, struct function *function)
GIVES(cuFuncGetModule, *module = function->module, struct module **module, struct function *function)
GIVES(cuMemHostAlloc, *host = allocate(bytes), void **host, size_t bytes)
GIVES(cuMemcpyHtoD_v2, memcpy(to, from, bytes), void *to, void *from, size_t bytes)
GIVES(cuMemcpyDtoH_v2, memcpy(to, from, bytes), void *to, void *from, size_t bytes)
GIVES(cuMemcpyDtoDAsync_v2, memcpy(to, from, bytes), void *to, void *from, size_t bytes)
GIVES(cuMemsetD8Async, memset(to, value, bytes), void *to, unsigned char value, size_t bytes)
GIVES(cuEventElapsedTime, *milliseconds = last_us / 1000, float *milliseconds)
GIVES(cuTexObjectGetResourceDesc, *resource = textures[handle], CUDA_RESOURCE_DESC *resource, CUtexObject handle)
GIVES(cuptiActivityRegisterCallbacks, take_records = take, void *give, CUpti_BuffersCallbackCompleteFunc take)
GIVES(cuStreamBeginCapture_v2, is_recording = 1; tell(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, CUPTI_API_ENTER, NULL), void)
GIVES(cuStreamEndCapture, is_recording = 0; tell(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, CUPTI_API_EXIT, NULL), void)
ENTRY(cuStreamSynchronize, void) { return fault; }
ENTRY(cuKernelGetFunction, void) { return CUDA_ERROR_INVALID_HANDLE; }
ENTRY(cuMemGetAddressRange_v2, void) { return CUDA_ERROR_NOT_FOUND; }
/* clang-format on */

ENTRY(cuCtxSynchronize, void)
{
    if (is_recording)
        abort(); /* A real driver would spoil the graph. */
    if (queued.function && queued.context == current_context) {
        queued.function->play->run(queued.function->module, queued.parameters);
        queued.function = NULL;
    }
    return 0;
}

ENTRY(cuInit, void)
{
    const char *injected = getenv("CUDA_INJECTION64_PATH");
    void *library = injected ? dlopen(injected, RTLD_NOW) : NULL;

    if (library)
        ((int (*)(void))dlsym(library, "InitializeInjection"))();
    return 0;
}

ENTRY(cuptiSubscribe, void *subscriber, CUpti_CallbackFunc given)
{
    if (getenv("HAS_OTHER_PROFILER"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    callback = given;
    return 0;
}

ENTRY(cuptiActivityFlushAll, void)
{
    size_t bytes = (record_count - flushed_count) * sizeof(*records);

    take_records(NULL, 0, memcpy(malloc(bytes), records + flushed_count, bytes), bytes, bytes);
    flushed_count = record_count;
    return 0;
}

ENTRY(cuptiActivityGetNextRecord, CUpti_ActivityKernel9 *all, size_t bytes, CUpti_ActivityKernel9 **record)
{
    *record = *record ? *record + 1 : all;
    return *record < all + bytes / sizeof(*all) ? 0 : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

ENTRY(cuMemAlloc_v2, CUdeviceptr *address, size_t bytes)
{
    *address = (CUdeviceptr)allocate(bytes);
    tell(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, CUPTI_API_EXIT, &(cuMemAlloc_v2_params){address, bytes});
    return 0;
}

ENTRY(cuTexObjectCreate, CUtexObject *handle, const CUDA_RESOURCE_DESC *resource)
{
    static CUtexObject last;

    textures[ *handle = ++last] = *resource;
    tell(CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate, CUPTI_API_EXIT, &(cuTexObjectCreate_params){handle});
    return 0;
}

/* Every variable of played.cu has an initial value, and so lies in the image. */
ENTRY(cuModuleLoadData, struct module **module, const char *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    size_t bytes = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    CUpti_ModuleResourceData loaded = {1, bytes, image};

    *module = (struct module *)allocate(sizeof(**module));
    **module = (struct module){memcpy(allocate(bytes), image, bytes)};
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                 &(CUpti_ResourceData){.resourceDescriptor = &loaded});
    return 0;
}

ENTRY(cuModuleGetGlobal_v2, void **address, size_t *bytes, struct module *module, const char *name)
{
    *address = find_symbol(module, name, bytes);
    return *address ? 0 : CUDA_ERROR_NOT_FOUND;
}

ENTRY(cuModuleGetFunction, struct function **function, struct module *module, const char *symbol)
{
    const struct play *play = plays;

    while (play->name && !strstr(symbol, play->name))
        play++;
    *function = (struct function *)allocate(sizeof(**function));
    **function = (struct function){module, play, strcpy(allocate(strlen(symbol) + 1), symbol)};
    return play->name ? 0 : CUDA_ERROR_NOT_FOUND;
}

ENTRY(cuFuncGetParamInfo, struct function *function, size_t index, size_t *offset, size_t *bytes)
{
    *offset = 0;
    *bytes = function->play->sizes[index];
    return *bytes ? 0 : CUDA_ERROR_INVALID_VALUE;
}

/* While a graph is recorded, the kernel counts as run by that graph. */
ENTRY(cuLaunchKernelEx, const CUlaunchConfig *config, struct function *function, void **parameters)
{
    cuLaunchKernelEx_params params = {config, (CUfunction)function, parameters};
    struct module *module = function->module;
    const char *small = getenv("SMALL_CODE_IS_SLOW");

    tell(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_API_ENTER, &params);
    cluster_blocks = config->numAttrs && config->attrs->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
                         ? (int)config->attrs->value.clusterDim.x
                         : function->cluster[0] + !function->cluster[0];
    if (config->hStream && !is_recording)
        queued = (__typeof__(queued)){config->hStream, function, parameters};
    else
        function->play->run(module, parameters);
    module->launches++;
    size_t code_bytes = 0;
    if (find_symbol(module, "strays", &code_bytes))
        VARIABLE(float, "weight") = 7;
    if (find_symbol(module, "faults", &code_bytes))
        fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    find_symbol(module, function->symbol, &code_bytes);
    last_us = (float)(config->gridDimX * (small && code_bytes < strtoul(small, NULL, 10) ? 20 : 10));
    records = realloc(records, ++record_count * sizeof(*records));
    records[record_count - 1] = (CUpti_ActivityKernel9){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                                        .start = 1,
                                                        .end = 1 + (uint64_t)(1000 * last_us),
                                                        .name = function->symbol,
                                                        .graphId = (uint32_t)is_recording,
                                                        .correlationId = (uint32_t)record_count};
    tell(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_API_EXIT, &params);
    return 0;
}
