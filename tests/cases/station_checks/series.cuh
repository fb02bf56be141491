#pragma once

#define SAMPLE_INDEX(i, n) const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= (n)) return

__device__ __forceinline__ float square(float x) { return x * x; }
