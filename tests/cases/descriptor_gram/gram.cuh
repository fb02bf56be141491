#pragma once

// Sums the outer products of a cluster's descriptors; the upper triangle is packed by rows.
template <class Real, int Dim> __global__ void accumulate_gram(const Real *samples, const int *starts, Real *gram)
{
    constexpr int packed = Dim * (Dim + 1) / 2;
    Real sum[packed] = {};

    for (int s = starts[blockIdx.x] + threadIdx.x; s < starts[blockIdx.x + 1]; s += blockDim.x) {
        const Real *x = samples + s * Dim;
#pragma unroll
        for (int r = 0; r < Dim; ++r) {
#pragma unroll
            for (int c = r; c < Dim; ++c)
                sum[r * Dim - r * (r + 1) / 2 + c] += x[r] * x[c];
        }
    }

#pragma unroll
    for (int k = 0; k < packed; ++k)
        atomicAdd(gram + blockIdx.x * packed + k, sum[k]);
}

template <class Real, int Dim> void cluster_gram(const Real *samples, const int *starts, int clusters, Real *gram)
{
    accumulate_gram<Real, Dim><<<clusters, 64>>>(samples, starts, gram);
}
