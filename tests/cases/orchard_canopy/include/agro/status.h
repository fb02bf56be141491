#pragma once
#include <stdexcept>

#include <cuda_runtime.h>
#include <thrust/sort.h>

namespace agro {

inline void check(cudaError_t status)
{
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

}
