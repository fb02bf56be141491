#pragma once

template <int States> struct transitions {
    float log_p[States][States];
};

__device__ inline float log_add(float a, float b)
{
    return fmaxf(a, b) + log1pf(expf(-fabsf(a - b)));
}

struct followed_by {
    template <int States> __device__ transitions<States> operator()(const transitions<States> &a, const transitions<States> &b) const
    {
        transitions<States> c{};
#pragma unroll
        for (int from = 0; from < States; ++from)
#pragma unroll
            for (int via = 0; via < States; ++via)
#pragma unroll
                for (int to = 0; to < States; ++to)
                    c.log_p[from][to] = log_add(via ? c.log_p[from][to] : -1e30f, a.log_p[from][via] + b.log_p[via][to]);
        return c;
    }
};

using plan_changes = transitions<5>;
