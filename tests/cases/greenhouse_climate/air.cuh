#pragma once
#include <math.h>

struct outside_air {
    float celsius, vapour_kpa, wind;
};

__host__ __device__ inline float saturation_kpa(float celsius)
{
    return 0.6108f * expf(17.27f * celsius / (celsius + 237.3f));
}
