#ifndef QMC_INTEGRATE_HPP
#define QMC_INTEGRATE_HPP

#include "korobov.hpp"

namespace qmc
{
    template <class Rule>
    __device__ float2 node(int k, float2 shift)
    {
        const float u = float(k) / Rule::points + shift.x;
        const float v = float(k * Rule::multiplier % Rule::points) / Rule::points + shift.y;
        return make_float2(u - floorf(u), v - floorf(v));
    }

    template <class Rule, class F>
    __device__ float mean(float2 shift, F f)
    {
        float sum = 0.0f;
#pragma unroll 4
        for (int k = 0; k < Rule::points; ++k)
            sum += f(node<Rule>(k, shift));
        return sum / Rule::points;
    }
}

#endif
