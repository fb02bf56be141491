#pragma once

#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

namespace traffic {

template <class Lane> void restore_order(Lane &l)
{
    thrust::sort_by_key(thrust::device, l.position, l.position + l.count, l.speed);
}

template <class Lane> void drop_duplicates(Lane &l)
{
    l.count = thrust::unique_by_key(thrust::device, l.position, l.position + l.count, l.speed).first - l.position;
}

template <class Lane> void join(const Lane &road, const Lane &ramp, Lane &out)
{
    thrust::merge_by_key(thrust::device, road.position, road.position + road.count, ramp.position, ramp.position + ramp.count,
                         road.speed, ramp.speed, out.position, out.speed);
    out.count = road.count + ramp.count;
}

template <class Id, class Leaves> Id *split_off(Id *first, Id *last, Leaves leaves)
{
    return thrust::stable_partition(thrust::device, first, last, leaves);
}

}
