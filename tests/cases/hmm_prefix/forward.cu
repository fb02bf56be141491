#include <cub/device/device_scan.cuh>

#include "transition.cuh"

cudaError_t read_offsets(void *tmp, size_t &bytes, const int *lengths, int *offsets, int reads)
{
    return cub::DeviceScan::ExclusiveSum(tmp, bytes, lengths, offsets, reads);
}

// Log likelihood from the first site to every later site, for every pair of states.
cudaError_t forward_scores(void *tmp, size_t &bytes, const transition *steps, transition *prefix, int sites)
{
    return cub::DeviceScan::InclusiveScan(tmp, bytes, steps, prefix, log_product{}, sites);
}
