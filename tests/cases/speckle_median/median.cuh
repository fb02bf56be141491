#pragma once
#include <cuda/std/array>

template <int N> __device__ float median_of(const cuda::std::array<float, N> &v)
{
    float median = v[0];
#pragma unroll
    for (int i = 0; i < N; ++i) {
        int below = 0;
#pragma unroll
        for (int j = 0; j < N; ++j)
            below += j < i ? v[j] <= v[i] : v[j] < v[i];
        if (below == N / 2)
            median = v[i];
    }
    return median;
}

template <int W> __global__ void median_filter(const float *in, float *out, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h)
        return;
    cuda::std::array<float, W * W> window;
#pragma unroll
    for (int k = 0; k < W * W; ++k) {
        int sx = min(max(x + k % W - W / 2, 0), w - 1), sy = min(max(y + k / W - W / 2, 0), h - 1);
        window[k] = in[sy * w + sx];
    }

    out[y * w + x] = median_of<W * W>(window);
}
