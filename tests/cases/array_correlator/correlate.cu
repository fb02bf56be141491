// Cross-correlates two groups of hydrophones, one frequency channel for each thread.

namespace sonar {

constexpr int PHONES = 20;

__global__ void __launch_bounds__(256) remove_offset(float *samples, const float *offset)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
    for (int p = 0; p < PHONES; ++p)
        samples[i * PHONES + p] -= offset[p];
}

__global__ void correlate(const float *__restrict__ port, const float *__restrict__ starboard,
                          float *__restrict__ products, int frames, int channels)
{
    const int ch = blockIdx.x * blockDim.x + threadIdx.x;
    if (ch >= channels)
        return;

    float acc[PHONES][PHONES] = {};

    for (int t = 0; t < frames; ++t) {
        float right[PHONES];
#pragma unroll
        for (int j = 0; j < PHONES; ++j)
            right[j] = starboard[(t * PHONES + j) * channels + ch];

#pragma unroll
        for (int i = 0; i < PHONES; ++i) {
            const float left = port[(t * PHONES + i) * channels + ch];
#pragma unroll
            for (int j = 0; j < PHONES; ++j)
                acc[i][j] += left * right[j];
        }
    }

    float *out = products + ch * PHONES * PHONES;
#pragma unroll
    for (int k = 0; k < PHONES * PHONES; ++k)
        out[k] = acc[k / PHONES][k % PHONES];
}

} // namespace sonar
