// Fixed-size integration rules. The integrand is any callable.
#pragma once

namespace quant {

template <typename Real, int Terms>
__device__ inline Real horner(const Real (&c)[Terms], Real x)
{
    Real y = c[Terms - 1];
#pragma unroll
    for (int i = Terms - 2; i >= 0; --i)
        y = y * x + c[i];
    return y;
}

template <typename Real, int Panels>
struct Trapezoid {
    template <typename F>
    static __device__ Real integrate(F f, Real lo, Real hi)
    {
        const Real h = (hi - lo) / Panels;
        Real area = (f(lo) + f(hi)) / 2;
#pragma unroll
        for (int i = 1; i < Panels; ++i)
            area += f(lo + i * h);
        return area * h;
    }
};

template <typename Real, int Panels>
struct Midpoint {
    static constexpr int batch = Panels / 4;

    template <typename F>
    static __device__ Real integrate(F f, Real lo, Real hi)
    {
        const Real h = (hi - lo) / Panels;
        Real area = 0;
#pragma unroll batch
        for (int i = 0; i < Panels; ++i) {
            const Real x = lo + (i + Real(0.5)) * h;
            area += f(x);
        }
        return area * h;
    }
};

}  // namespace quant
