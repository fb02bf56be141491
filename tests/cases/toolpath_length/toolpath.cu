// Weighted arc lengths of the spline segments of a milling tool path.
#include "geom/quadrature.cuh"

__global__ void rough_lengths(const float *derivatives, float *lengths)
{
    const int seg = blockIdx.x * blockDim.x + threadIdx.x;
    const float *d = derivatives + 12 * seg;
    auto along_x = [=](float t) { return fabsf(geom::horner<4>(d, t)); };
    lengths[seg] = geom::bisect<2>(along_x, 0.0f, 1.0f);
}

__global__ void arc_lengths(const float *derivatives, const float *ends, float *lengths)
{
    const int seg = blockIdx.x * blockDim.x + threadIdx.x;
    float d[12];
#pragma unroll
    for (int k = 0; k < 12; ++k)
        d[k] = derivatives[12 * seg + k];

    auto speed = [&](float t) {
        const float x = geom::horner<4>(d, t);
        const float y = geom::horner<4>(d + 4, t);
        const float z = geom::horner<4>(d + 8, t);
        return sqrtf(x * x + y * y + z * z) / (1.0f + fabsf(z)); // plunges count for less
    };

    const float length = geom::bisect<8>(speed, 0.0f, ends[seg]);

    lengths[seg] = fmaxf(length, 1e-6f);
}
