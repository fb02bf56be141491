#pragma once
#include <cuda/std/array>

constexpr int kBands = 6;
constexpr int kBandsPerPass = kBands;

struct moments {
    float count, mean, m2;
};

using summary = cuda::std::array<moments, kBandsPerPass>;

struct merge_summaries {
    __device__ summary operator()(const summary &a, const summary &b) const
    {
        summary r;
#pragma unroll
        for (int k = 0; k < kBandsPerPass; ++k) {
            float n = a[k].count + b[k].count, delta = b[k].mean - a[k].mean;
            float share = n > 0 ? b[k].count / n : 0;
            r[k] = {n, a[k].mean + delta * share, a[k].m2 + b[k].m2 + delta * delta * a[k].count * share};
        }
        return r;
    }
};
