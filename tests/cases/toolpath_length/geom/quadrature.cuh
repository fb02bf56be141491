#pragma once

namespace geom {

// Two-point Gauss rule on [lo, hi].
template <class F>
__device__ __forceinline__ float gauss2(const F &f, float lo, float hi)
{
    const float mid = 0.5f * (lo + hi), half = 0.5f * (hi - lo);
    return half * (f(mid - 0.57735027f * half) + f(mid + 0.57735027f * half));
}

// Halves the interval Depth times; summing pairwise keeps the rounding error low.
template <int Depth, class F>
__device__ __forceinline__ float bisect(const F &f, float lo, float hi)
{
    if constexpr (Depth == 0) {
        return gauss2(f, lo, hi);
    } else {
        const float mid = 0.5f * (lo + hi);
        return bisect<Depth - 1>(f, lo, mid) + bisect<Depth - 1>(f, mid, hi);
    }
}

template <int N>
__device__ __forceinline__ float horner(const float *c, float t)
{
    if constexpr (N == 1) return c[0];
    else return c[0] + t * horner<N - 1>(c + 1, t);
}

} // namespace geom
