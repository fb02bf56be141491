#pragma once

namespace fem {

enum { OK, BAD_ORDER, BAD_QUADRATURE };

struct operator_data {
    const void *basis, *weights, *x;
    void *y;
    int elements, nodes, points;
    bool single;
};

// Applies a Rows x Cols matrix along one axis and swaps the axes.
template <int Rows, int Cols, int Other, bool Transposed, class Real> __device__ void contract(const Real *matrix, const Real *in, Real *out)
{
#pragma unroll
    for (int r = 0; r < Rows; ++r)
#pragma unroll
        for (int o = 0; o < Other; ++o) {
            Real sum = 0;
#pragma unroll
            for (int c = 0; c < Cols; ++c)
                sum += matrix[Transposed ? c * Rows + r : r * Cols + c] * in[o * Cols + c];
            out[r * Other + o] = sum;
        }
}

template <class Real, int N, int Q> __global__ void apply_mass(operator_data d)
{
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= d.elements)
        return;
    const Real *basis = static_cast<const Real *>(d.basis);
    Real half_way[N * Q], values[Q * Q];
    contract<Q, N, N, false>(basis, static_cast<const Real *>(d.x) + e * N * N, half_way);
    contract<Q, N, Q, false>(basis, half_way, values);
    for (int q = 0; q < Q * Q; ++q)
        values[q] *= static_cast<const Real *>(d.weights)[e * Q * Q + q];
    contract<N, Q, Q, true>(basis, values, half_way);
    contract<N, Q, N, true>(basis, half_way, static_cast<Real *>(d.y) + e * N * N);
}

}
