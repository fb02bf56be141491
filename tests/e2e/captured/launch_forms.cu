// usage: program FORM. Launches one kernel in one of the ways that cuda.h allows, and prints what it wrote.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>

#define CHECK(call) \
    if (int error = (call)) \
    std::exit(std::fprintf(stderr, "%s: error %d\n", #call, error) > 0)

enum { BLOCKS = 16, THREADS = 32 };

// It writes late, so that a capture which doesn't wait for it sees zeros.
__device__ void write_rank(int *out)
{
    auto cluster = cooperative_groups::this_cluster();

    for (long long start = clock64(); clock64() - start < 40000000;)
        ;
    out[blockIdx.x] = 100 * cluster.num_blocks() + cluster.block_rank();
}

__global__ void ranks(int *out) { write_rank(out); }
__global__ void __cluster_dims__(2) paired(int *out) { write_rank(out); }
__global__ void __block_size__((THREADS, 1, 1), (2, 1, 1)) sized(int *out) { write_rank(out); }

static CUstream green_stream()
{
    CUdevResource all, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUstream stream;
    unsigned parts = 1;

    CHECK(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, 16));
    CHECK(cuDevResourceGenerateDesc(&description, &part, 1));
    CHECK(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    return stream;
}

int main(int, char **argv)
{
    std::string form = argv[1];
    int *out, written[BLOCKS];
    void *parameters[] = {&out};
    CUcontext primary, other;
    CUfunction function;
    CUkernel kernel;
    CUstream stream;
    CUgraph graph;

    CHECK(cudaMalloc(&out, sizeof(written)));
    CHECK(cudaMemset(out, 0, sizeof(written)));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGetKernel(&kernel, ranks));
    CHECK(cuCtxGetCurrent(&primary));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    auto launch = [&](void *handle) {
        CHECK(cuLaunchKernel((CUfunction)handle, BLOCKS, 1, 1, THREADS, 1, 1, 0, stream, parameters, nullptr));
    };
    auto axis_attribute = [](int axis) { return CUfunction_attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis); };

    if (form == "cluster_on_function") {
        CHECK(cuKernelGetFunction(&function, kernel));
        for (int axis = 0; axis < 3; axis++)
            CHECK(cuFuncSetAttribute(function, axis_attribute(axis), axis ? 1 : 4));
        launch(function);
    } else if (form == "cluster_on_kernel") {
        for (int axis = 0; axis < 3; axis++)
            CHECK(cuKernelSetAttribute(axis_attribute(axis), axis ? 1 : 4, kernel, 0));
        launch(kernel);
    } else if (form == "cluster_by_runtime") {
        CHECK(cudaFuncSetAttribute(ranks, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
        CHECK(cudaFuncSetAttribute(ranks, cudaFuncAttributeRequiredClusterWidth, BLOCKS));
        CHECK(cudaFuncSetAttribute(ranks, cudaFuncAttributeRequiredClusterHeight, 1));
        CHECK(cudaFuncSetAttribute(ranks, cudaFuncAttributeRequiredClusterDepth, 1));
        ranks<<<BLOCKS, THREADS, 0, stream>>>(out);
    } else if (form == "cluster_in_source") {
        paired<<<BLOCKS, THREADS, 0, stream>>>(out);
    } else if (form == "cluster_by_block_size") {
        sized<<<BLOCKS / 2, 1, 0, stream>>>(out);
    } else if (form == "carveout_in_launch") {
        CUlaunchAttribute carveout = {CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
        CUlaunchConfig config = {BLOCKS, 1, 1, THREADS, 1, 1, 0, stream, &carveout, 1};

        carveout.value.sharedMemCarveout = 50;
        CHECK(cuLaunchKernelEx(&config, (CUfunction)kernel, parameters, nullptr));
    } else if (form == "other_context") {
        CHECK(cuCtxCreate_v4(&other, nullptr, 0, 0));
        launch(kernel);
    } else if (form == "no_context") {
        CHECK(cuCtxSetCurrent(nullptr));
        launch(kernel);
    } else if (form == "green_context") {
        stream = green_stream();
        launch(kernel);
    } else if (form == "after_graph") {
        CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        launch(kernel);
        CHECK(cuStreamEndCapture(stream, &graph));
        launch(kernel);
    }
    CHECK(cuCtxSetCurrent(primary));
    CHECK(cudaGetLastError());
    CHECK(cuStreamSynchronize(stream));
    CHECK(cudaMemcpy(written, out, sizeof(written), cudaMemcpyDeviceToHost));
    for (int value : written)
        std::printf("%d\n", value);
}
