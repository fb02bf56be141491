#include <thrust/fill.h>

#include "bed.cuh"
#include "wind.cuh"

__global__ void hop_grains(sand_bed bed, wind_profile wind, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= bed.cells)
        return;
    float shear = wind.shear(bed.height[i]);
    float lifted = fmaxf(shear * shear - bed.threshold * bed.threshold, 0.0f) * shear * dt;
    int landing = (i + 1 + int(shear * 12.0f)) % bed.cells;
    atomicAdd(&bed.change[i], -lifted);
    atomicAdd(&bed.change[landing], lifted);
}

void hop(sand_bed bed, wind_profile wind, float dt, cudaStream_t stream)
{
    cudaMemsetAsync(bed.change, 0, bed.cells * sizeof(float), stream);
    hop_grains<<<(bed.cells + 255) / 256, 256, 0, stream>>>(bed, wind, dt);
}
