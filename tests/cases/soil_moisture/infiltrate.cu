#include <cfloat>

#include "column.h"

__global__ void infiltrate(soil_column c, const float *rain, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= c.cells)
        return;
    float flux = rain[i];
#pragma unroll
    for (int z = 0; z < kLayers; ++z) {
        float &theta = c.moisture[z * c.cells + i];
        float drain = c.conductivity[z] * powf(fmaxf(theta, FLT_MIN), c.pore_index);
        theta += dt * (flux - drain);
        flux = drain;
    }
}

void step_soil(const soil_column &c, const float *rain, float dt, cudaStream_t stream)
{
    infiltrate<<<(c.cells + 255) / 256, 256, 0, stream>>>(c, rain, dt);
}
