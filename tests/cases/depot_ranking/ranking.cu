#include <cub/device/device_merge_sort.cuh>

#include "geo.cuh"

struct closer_to {
    place depot;
    __device__ bool operator()(const place &a, const place &b) const
    {
        return great_circle_km(depot, a) < great_circle_km(depot, b);
    }
};

__global__ void to_radians(place *stops, int n)
{
#pragma unroll 8
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        stops[i].lat *= 0.01745329f;
        stops[i].lon *= 0.01745329f;
    }
}

cudaError_t rank_stops(void *tmp, size_t &bytes, place *stops, int n, place depot)
{
    return cub::DeviceMergeSort::SortKeys(tmp, bytes, stops, n, closer_to{depot});
}
