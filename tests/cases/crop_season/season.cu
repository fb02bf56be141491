// Yield of every field over one growing season.
#include "canopy.cuh"
#include "soil.cuh"

__global__ void district_totals(const float *yield, float *total) {
    int d = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    #pragma unroll
    for (int f = 0; f < 64; f++) sum += yield[64 * d + f];
    total[d] = sum;
}

__global__ void field_yield(const float *capacity, const float *sunlight, const float *rain, float *yield) {
    int f = blockIdx.x * blockDim.x + threadIdx.x;
    SoilColumn soil{capacity};
    Canopy canopy{sunlight};
    float water = soil.percolate(rain[f]);
    float biomass = canopy.grow(0.05f * water, canopy.stress(water));

    yield[f] = 0.45f * biomass;
}
