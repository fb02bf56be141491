#include <cub/warp/warp_merge_sort.cuh>

#include "sphere.cuh"

constexpr int PER_LANE = 6;
constexpr int STOPS = 32 * PER_LANE;

// Orders each flight's stops by bearing from its depot: the sweep heuristic.
__global__ void sweep_order(const geo::fix *depots, geo::fix *stops)
{
    using sort_t = cub::WarpMergeSort<geo::fix, PER_LANE>;
    __shared__ sort_t::TempStorage storage;

    geo::fix *slice = stops + blockIdx.x * STOPS + threadIdx.x * PER_LANE;
    geo::fix mine[PER_LANE];
    for (int k = 0; k < PER_LANE; ++k)
        mine[k] = slice[k];

    const geo::fix depot = depots[blockIdx.x];
    auto clockwise = [depot](const geo::fix &a, const geo::fix &b) {
        return geo::bearing(depot, a) < geo::bearing(depot, b);
    };
    sort_t(storage).Sort(mine, clockwise);

    for (int k = 0; k < PER_LANE; ++k)
        slice[k] = mine[k];
}
