#include "pack.h"
#include "simt/async_tiles.cuh"
#include "simt/lanes.cuh"

// One warp per module: cells above the weakest by more than the margin are bled.
__global__ void choose_bleeders(const module_reading *modules, unsigned *masks, float margin)
{
    float volts = modules[blockIdx.x].volts[threadIdx.x];
    float weakest = simt::lowest(volts);
    unsigned bleeding = __ballot_sync(simt::ALL, volts > weakest + margin);
    if (threadIdx.x == 0)
        masks[blockIdx.x] = modules[blockIdx.x].celsius < MAX_BLEED_CELSIUS ? bleeding : 0;
}

void balance(const module_reading *modules, int count, unsigned *masks, cudaStream_t stream)
{
    choose_bleeders<<<count, CELLS, 0, stream>>>(modules, masks, 0.015f);
}
