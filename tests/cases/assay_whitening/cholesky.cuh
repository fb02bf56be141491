#pragma once

namespace assay {

__host__ __device__ constexpr int lower(int row, int col) { return row * (row + 1) / 2 + col; }

// Factors one packed covariance per thread, in place. Samples are interleaved.
template <class T, int N> __global__ void factor(T *packed, int samples)
{
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    if (s >= samples)
        return;
    T a[lower(N, 0)];
    for (int k = 0; k < lower(N, 0); ++k)
        a[k] = packed[k * samples + s];

#pragma unroll
    for (int i = 0; i < N; ++i) {
#pragma unroll
        for (int j = 0; j <= i; ++j) {
            T rest = a[lower(i, j)];
#pragma unroll
            for (int k = 0; k < j; ++k)
                rest -= a[lower(i, k)] * a[lower(j, k)];
            a[lower(i, j)] = i == j ? sqrt(rest) : rest / a[lower(j, j)];
        }
    }

    for (int k = 0; k < lower(N, 0); ++k)
        packed[k * samples + s] = a[k];
}

}
