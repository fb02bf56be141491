#pragma once

#define SOIL_SUBSTEPS 144

// Drains the root zone over one day (Brooks-Corey) and returns the depth of water lost.
__device__ inline double drain(double &moisture, double conductivity, double exponent)
{
    const double start = moisture;
    #pragma unroll
    for (int sub = 0; sub < SOIL_SUBSTEPS; sub++)
        moisture -= conductivity * (1.0 / SOIL_SUBSTEPS) * exp(exponent * log(moisture));
    return start - moisture;
}
