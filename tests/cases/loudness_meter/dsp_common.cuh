#pragma once
#include <cuda_runtime.h>

#include <cub/warp/warp_reduce.cuh>

#include "gating.cuh"

constexpr int kWarp = 32;

__device__ inline float to_decibels(float power)
{
    return 10.0f * log10f(power + 1e-12f);
}
