// An independent timing of a kernel, with the runtime API and events. Prints the median in microseconds.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" __global__ void work(const float *in, float *out, int rounds)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    for (int round = 0; round < rounds; ++round)
        x = fmaf(x, 0.999f, 0.5f);
    out[i] = x;
}

// Keeps the GPU busy while the host queues the events and the launch.
__global__ void delay()
{
    for (long long start = clock64(); clock64() - start < 200000;) {
    }
}

int main(int, char **argv)
{
    int blocks = atoi(argv[1]), rounds = atoi(argv[2]);
    float *in, *out;
    cudaEvent_t start, stop;
    std::vector<float> samples(400);

    cudaMalloc(&in, blocks * 128 * sizeof(float));
    cudaMalloc(&out, blocks * 128 * sizeof(float));
    cudaMemset(in, 0, blocks * 128 * sizeof(float));
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (float &milliseconds : samples) {
        delay<<<1, 1>>>();
        cudaEventRecord(start);
        work<<<blocks, 128>>>(in, out, rounds);
        cudaEventRecord(stop);
        if (cudaEventSynchronize(stop) != cudaSuccess || cudaEventElapsedTime(&milliseconds, start, stop) != cudaSuccess)
            return 1;
    }
    std::sort(samples.begin(), samples.end());
    printf("%f\n", 1000 * samples[samples.size() / 2]);
}
