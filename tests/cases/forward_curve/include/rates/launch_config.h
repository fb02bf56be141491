// Occupancy targets for the rates library.
#pragma once

#define RATES_BLOCK 128

// Short kernels that wait on memory.
#define RATES_STREAMING_KERNEL __global__ __launch_bounds__(RATES_BLOCK, 8)

// Path simulations, which share the device with the streaming kernels.
#define RATES_PATH_KERNEL __global__ __maxnreg__(48)

#define RATES_THREAD_INDEX (blockIdx.x * blockDim.x + threadIdx.x)
