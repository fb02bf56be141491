#include <cstddef>

#include "air.cuh"
#include "history.cuh"
#include "zones.h"
#include "percentiles.cuh"

__global__ void vent_step(zone_arrays z, outside_air out, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= z.count)
        return;
    float exchange = fminf(1.0f, dt * z.opening[i] * (0.002f + 0.001f * out.wind));
    float celsius = z.celsius[i] + exchange * (out.celsius - z.celsius[i]);
    float vapour = z.vapour_kpa[i] + exchange * (out.vapour_kpa - z.vapour_kpa[i]);
    z.celsius[i] = celsius;
    z.vapour_kpa[i] = fminf(vapour, saturation_kpa(celsius));
}

void ventilate(const zone_arrays &zones, const outside_air &out, float dt)
{
    vent_step<<<(zones.count + 127) / 128, 128>>>(zones, out, dt);
}
