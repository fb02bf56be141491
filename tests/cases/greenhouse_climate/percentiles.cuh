#pragma once
#include <thrust/device_vector.h>

template <class T> T percentile_of_sorted(const thrust::device_vector<T> &sorted, double fraction)
{
    return sorted[static_cast<size_t>(fraction * (sorted.size() - 1))];
}
