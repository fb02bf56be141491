#pragma once
#include <cuda/std/chrono>
#include <cuda/std/tuple>

using cuda::std::chrono::minutes;
using cuda::std::chrono::seconds;

struct berth {
    short port, ramp;
    minutes check_in, turnaround;
    __device__ auto fields() const { return cuda::std::tie(port, ramp, check_in, turnaround); }
};

struct capacity {
    short seats, cabins, cars, bicycles;
    float lane_metres, headroom;
    __device__ auto fields() const { return cuda::std::tie(seats, cabins, cars, bicycles, lane_metres, headroom); }
};

struct fares {
    int adult, child, car, freight;
    __device__ auto fields() const { return cuda::std::tie(adult, child, car, freight); }
};

struct sailing {
    seconds departs, arrives;
    berth from, via, to;
    capacity room, refit;
    fares peak, saver, resident, group;

    __device__ auto columns() const
    {
        return cuda::std::tuple_cat(cuda::std::tie(departs, arrives), from.fields(), via.fields(), to.fields(), room.fields(), refit.fields(),
                                    peak.fields(), saver.fields(), resident.fields(), group.fields());
    }
};

__device__ inline bool same_row(const sailing &a, const sailing &b)
{
    return a.columns() == b.columns();
}
