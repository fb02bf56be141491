#pragma once
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

struct gated_block {
    float level;
    int index;
};

struct quieter {
    __host__ __device__ bool operator()(gated_block a, gated_block b) const { return a.level < b.level; }
};

// Orders the levels, so that the loudness range can be read off at two percentiles.
inline void order_levels(double *short_term, gated_block *momentary, int n)
{
    thrust::sort(thrust::device, short_term, short_term + n);
    thrust::stable_sort(thrust::device, momentary, momentary + n, quieter{});
}
