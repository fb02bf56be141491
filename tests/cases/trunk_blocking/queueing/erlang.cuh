#pragma once

namespace queueing {

template <typename Real, int Circuits>
struct LossSystem {
    // Erlang's B formula: the share of calls that find every circuit busy.
    __device__ static Real blocking(Real load)
    {
        Real b = 1;
#pragma unroll
        for (int n = 1; n <= Circuits; ++n)
            b = load * b / (n + load * b);
        return b;
    }
};

template <int Hours, typename Real>
__device__ Real busiest(const Real *load)
{
    Real peak = 0;
#pragma unroll
    for (int h = 0; h < Hours; ++h)
        peak = max(peak, load[h]);
    return peak;
}

} // namespace queueing
