#pragma once
#include <cmath>
#include <thrust/transform.h>

struct wind_profile {
    float speed, mast, roughness;

    __host__ __device__ float shear(float ground) const { return 0.41f * speed / logf((mast - ground) / roughness); }
};
