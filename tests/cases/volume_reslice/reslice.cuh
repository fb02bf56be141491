#pragma once
#include <cstdint>

enum class edge { clamp, wrap, mirror };

struct reslice_plan {
    int3 size;
    float3 origin, across, down;
    int width, height;
};

template <edge Edge> __device__ int fold_index(int i, int n)
{
    if constexpr (Edge == edge::clamp)
        return min(max(i, 0), n - 1);
    else if constexpr (Edge == edge::wrap)
        return (i % n + n) % n;
    else
        return n - 1 - abs(abs(i) % (2 * n - 2) - (n - 1));
}

template <int Taps> __device__ float tap_weight(float d)
{
    d = fabsf(d);
    if constexpr (Taps == 2)
        return 1.0f - d;
    else if constexpr (Taps == 3)
        return d < 0.5f ? 0.75f - d * d : 0.5f * (1.5f - d) * (1.5f - d);
    else
        return d < 1.0f ? (1.5f * d - 2.5f) * d * d + 1.0f : ((2.5f - 0.5f * d) * d - 4.0f) * d + 2.0f;
}

template <class Voxel, class Real, int Taps, edge Edge>
__global__ void reslice(const Voxel *volume, reslice_plan p, Real *slice)
{
    int u = blockIdx.x * blockDim.x + threadIdx.x, v = blockIdx.y;
    if (u >= p.width)
        return;
    float x = p.origin.x + u * p.across.x + v * p.down.x;
    float y = p.origin.y + u * p.across.y + v * p.down.y;
    float z = p.origin.z + u * p.across.z + v * p.down.z;
    int x0 = floorf(x + 1 - 0.5f * Taps), y0 = floorf(y + 1 - 0.5f * Taps), z0 = floorf(z + 1 - 0.5f * Taps);

    Real sum = 0;
    for (int k = 0; k < Taps; ++k)
        for (int j = 0; j < Taps; ++j) {
            size_t row = size_t(fold_index<Edge>(z0 + k, p.size.z)) * p.size.y + fold_index<Edge>(y0 + j, p.size.y);
            Real w = tap_weight<Taps>(z - (z0 + k)) * tap_weight<Taps>(y - (y0 + j));
            for (int i = 0; i < Taps; ++i)
                sum += w * tap_weight<Taps>(x - (x0 + i)) * volume[row * p.size.x + fold_index<Edge>(x0 + i, p.size.x)];
        }
    slice[v * p.width + u] = sum;
}
