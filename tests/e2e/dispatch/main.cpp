// usage: program [TAPS GAIN BIAS]...   It launches each, and prints an output.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

void run(int taps, float *out, const float *in, float gain, float bias);

int main(int argc, char **argv)
{
    float *both = nullptr, values[64];

    for (int i = 0; i < 64; i++)
        values[i] = 0.5f + i / 64.0f;
    cudaMalloc(&both, sizeof(values));
    cudaMemcpy(both, values, sizeof(values), cudaMemcpyHostToDevice);
    for (int i = 1; i + 2 < argc; i += 3) {
        run(atoi(argv[i]), both, both + 32, atof(argv[i + 1]), atof(argv[i + 2]));
        cudaError_t status = cudaMemcpy(values, both, sizeof(float), cudaMemcpyDeviceToHost);
        printf("%.9g %s\n", values[0], cudaGetErrorName(status));
    }
}
