#include <cuda/std/mdspan>

#include "static_for.cuh"

constexpr int kNodes = 5;

template <class T> using element_view = cuda::std::mdspan<T, cuda::std::extents<int, kNodes, kNodes, kNodes>>;
using matrix_view = cuda::std::mdspan<const float, cuda::std::extents<int, kNodes, kNodes>>;

__global__ void scale_corners(float *field, float weight)
{
    element_view<float> u(field + (blockIdx.x * blockDim.x + threadIdx.x) * kNodes * kNodes * kNodes);
    static_for<8>([&](auto c) {
        u((c & 1) * (kNodes - 1), (c >> 1 & 1) * (kNodes - 1), (c >> 2) * (kNodes - 1)) *= weight;
    });
}

__global__ void apply_derivative(const float *field, const float *matrix, float3 wind, float *result)
{
    int offset = (blockIdx.x * blockDim.x + threadIdx.x) * kNodes * kNodes * kNodes;
    element_view<const float> u(field + offset);
    element_view<float> out(result + offset);
    matrix_view d(matrix);
    static_for<kNodes * kNodes * kNodes>([&](auto node) {
        constexpr int i = node / (kNodes * kNodes), j = node / kNodes % kNodes, k = node % kNodes;
        float sum = 0;
        for (int m = 0; m < kNodes; ++m)
            sum += wind.x * d(i, m) * u(m, j, k) + wind.y * d(j, m) * u(i, m, k) + wind.z * d(k, m) * u(i, j, m);
        out(i, j, k) = sum;
    });
}
