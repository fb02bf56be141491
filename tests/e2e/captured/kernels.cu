// A program to capture. Each argument names a scene, and -DWRONG makes most kernels give other outputs.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

#ifdef WRONG
constexpr int BIAS = 1;
#else
constexpr int BIAS = 0;
#endif
constexpr int N = 4096, BLOCK = 128, GRID = N / BLOCK;
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

struct View {
    int count;
    const float *in;
    float *out;
};
struct Node {
    Node *next;
    int value;
};

__constant__ float weights[4];
__device__ int calls;
__device__ float *target;
namespace {
__device__ int primes[4] = {2, 3, 5 + BIAS, 7};
}

__global__ void plain(float *out, const float *in, float factor) { out[INDEX] = in[INDEX] * factor + BIAS; }
__global__ void in_struct(View view) { view.out[INDEX] += view.in[INDEX] + view.count + BIAS; }
__global__ void twice(float *out, const float *same, const float *inside) { out[INDEX] = same[INDEX] + inside[INDEX] + BIAS; }
__global__ void by_table(float **rows) { rows[blockIdx.x % 4][INDEX] += 1 + BIAS; }
__global__ void to_end(int *begin, int *end, int *next) { begin[INDEX] = int(end - begin) + next[INDEX] + BIAS; }
__global__ void relink(Node *nodes) { nodes[INDEX] = {nodes + (INDEX + 1 + BIAS) % N, int(INDEX)}; }
__global__ void pinned(float *out, const float *managed, const float *pooled) { out[INDEX] = managed[INDEX] + pooled[INDEX] + 1 + BIAS; }
__global__ void textured(float *out, cudaTextureObject_t line, cudaTextureObject_t plane)
{
    out[INDEX] = tex1Dfetch<float>(line, INDEX) + tex2D<float>(plane, threadIdx.x % 64 + 0.25f, blockIdx.x) + BIAS;
}
__global__ void surfaced(cudaSurfaceObject_t surface) { surf2Dwrite(1.0f, surface, threadIdx.x % 64 * 4, blockIdx.x); }
__global__ void in_graph(float *out) { out[INDEX] += 1; }
__global__ void racing(int *order, int *count) { order[atomicAdd(count, 1)] = int(clock()); }
__global__ void nothing() {}

__global__ void with_globals()
{
    target[INDEX] = weights[INDEX % 4] * primes[INDEX % 4];
    if (!INDEX)
        calls++;
}

__global__ void together(float *values)
{
    values[INDEX] += 1;
    cooperative_groups::this_grid().sync();
    values[N + INDEX] = values[N - 1 - INDEX] + BIAS;
}

__global__ void mapped_tile(const __grid_constant__ CUtensorMap map, float *out)
{
#if __CUDA_ARCH__ >= 900
    __shared__ alignas(128) float tile[BLOCK];
    __shared__ alignas(8) unsigned long long barrier;
    unsigned to = __cvta_generic_to_shared(tile), at = __cvta_generic_to_shared(&barrier);

    if (!threadIdx.x)
        asm volatile("{ .reg .pred done;\n"
                     "mbarrier.init.shared.b64 [%0], 1;\n"
                     "fence.proxy.async;\n"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;\n"
                     "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2, {%3}], [%0];\n"
                     "again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;\n"
                     "@!done bra again; }" ::"r"(at), "r"(to), "l"(&map), "r"(blockIdx.x * BLOCK)
                     : "memory");
    __syncthreads();
    out[INDEX] = tile[threadIdx.x] + 1 + BIAS;
#endif
}

template <int ROUNDS> __global__ void busy(float *values)
{
    float x = values[INDEX];

    for (int i = 0; i < ROUNDS; i++)
        x = fmaf(x, 0.999f, 0.5f);
    values[INDEX] = x + BIAS;
}

__global__ void noise(float *values) { values[INDEX] = ((INDEX * 2654435761u) ^ (INDEX >> 7) * 40503u) * 2246822519u * 0x1p-32f; }

template <class T> static T *upload(const std::vector<T> &values)
{
    T *device;

    cudaMalloc(&device, values.size() * sizeof(T));
    cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

static float *floats(int count = N)
{
    std::vector<float> values(count);

    for (int i = 0; i < count; i++)
        values[i] = i * 0.25f;
    return upload(values);
}

static void pointers()
{
    float *both = floats(3 * N);
    std::vector<int> counts(N);

    for (int round = 1; round <= 3; round++)
        plain<<<GRID, BLOCK>>>(floats(), floats(), round + 1);
    in_struct<<<GRID, BLOCK>>>({7, floats(), floats()});
    twice<<<GRID, BLOCK>>>(both, both, both + N + 4);
    by_table<<<GRID, BLOCK>>>(upload(std::vector<float *>{floats(), floats(), floats(), both + N}));
    int *first = upload(counts), *second = upload(counts);
    to_end<<<GRID, BLOCK>>>(first, first + N, second);
    relink<<<GRID, BLOCK>>>(upload(std::vector<Node>(N)));
}

static void globals()
{
    float values[4] = {1, 2, 3, 4}, *out = floats();

    cudaMemcpyToSymbol(weights, values, sizeof(values));
    cudaMemcpyToSymbol(target, &out, sizeof(out));
    with_globals<<<GRID, BLOCK>>>();
}

static void memories()
{
    float *host, *managed, *pooled, *values = floats(2 * N);
    void *arguments[] = {&values};

    cudaMallocHost(&host, N * sizeof(float));
    cudaMallocManaged(&managed, N * sizeof(float));
    cudaMallocAsync(&pooled, N * sizeof(float), 0);
    cudaMemcpy(managed, values, N * sizeof(float), cudaMemcpyDefault);
    cudaMemcpy(pooled, values, N * sizeof(float), cudaMemcpyDefault);
    pinned<<<GRID, BLOCK>>>(host, managed, pooled);
    cudaLaunchCooperativeKernel((void *)together, GRID, BLOCK, arguments);
}

static cudaResourceDesc on_array(unsigned flags)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};

    cudaMallocArray(&resource.res.array.array, &format, 64, 64, flags);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, floats(), 256, 256, 64, cudaMemcpyDefault);
    return resource;
}

static void textures()
{
    cudaResourceDesc linear = {cudaResourceTypeLinear}, array = on_array(0);
    cudaTextureObject_t unused, line, plane;
    cudaTextureDesc sampling = {};

    linear.res.linear = {floats(), cudaCreateChannelDesc<float>(), N * sizeof(float)};
    cudaCreateTextureObject(&unused, &linear, &sampling, nullptr);
    cudaCreateTextureObject(&line, &linear, &sampling, nullptr);
    sampling.filterMode = cudaFilterModeLinear;
    cudaCreateTextureObject(&plane, &array, &sampling, nullptr);
    textured<<<GRID, BLOCK>>>(floats(), line, plane);
    cudaDeviceSynchronize();
    for (cudaTextureObject_t texture : {unused, line, plane})
        cudaDestroyTextureObject(texture);
}

static void tensor_map()
{
    decltype(&cuTensorMapEncodeTiled) encode;
    cuuint64_t length = N, stride = 0;
    cuuint32_t box = BLOCK, step = 1;
    CUtensorMap map;

#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", (void **)&encode, cudaEnableDefault);
#endif
    if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, floats(), &length, &stride, &box, &step, {}, {}, {}, {}) == CUDA_SUCCESS)
        mapped_tile<<<GRID, BLOCK>>>(map, floats());
}

static void unrepeatable()
{
    cudaResourceDesc array = on_array(cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    float *values = floats();
    cudaGraphExec_t runnable;
    cudaStream_t stream;
    cudaGraph_t graph;

    racing<<<GRID, BLOCK>>>(upload(std::vector<int>(N)), upload(std::vector<int>(1)));
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    in_graph<<<GRID, BLOCK, 0, stream>>>(values);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&runnable, graph, 0);
    cudaGraphLaunch(runnable, stream);
    cudaCreateSurfaceObject(&surface, &array);
    surfaced<<<GRID, BLOCK>>>(surface);
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
}

static void instantiations()
{
    float *first = floats(1024 * BLOCK), *second = floats(1024 * BLOCK);

    for (int round = 0; round < 8; round++) {
        busy<40000><<<1024, BLOCK>>>(first);
        busy<120000><<<1024, BLOCK>>>(second);
    }
}

static void gibibyte()
{
    float *values;

    cudaMalloc(&values, 1 << 30);
    noise<<<(1 << 28) / BLOCK, BLOCK>>>(values);
    plain<<<(1 << 28) / BLOCK, BLOCK>>>(values, values, 1.5f);
}

// Prints the microseconds that one launch takes, in the fastest of several rounds.
static void many()
{
    double fastest = 1e9;

    for (int round = 0; round < 5; round++) {
        timespec start, end;

        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < 20000; i++)
            nothing<<<1, 1>>>();
        cudaDeviceSynchronize();
        clock_gettime(CLOCK_MONOTONIC, &end);
        fastest = fmin(fastest, ((end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3) / 20000);
    }
    printf("%.3f\n", fastest);
}

int main(int count, char **words)
{
#define SCENE(name) {#name, name}
    const struct {
        const char *name;
        void (*play)();
    } scenes[] = {SCENE(pointers),     SCENE(globals),        SCENE(memories), SCENE(textures), SCENE(tensor_map),
                  SCENE(unrepeatable), SCENE(instantiations), SCENE(gibibyte), SCENE(many)};

    for (int i = 1; i < count; i++)
        for (auto &scene : scenes)
            if (!strcmp(words[i], scene.name))
                scene.play();
    cudaDeviceSynchronize();
    cudaError_t error = cudaGetLastError();
    if (error)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
