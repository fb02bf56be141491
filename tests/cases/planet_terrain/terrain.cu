// Bakes the height and slope map of a procedural planet.
#include "gfx/noise.cuh"

using namespace gfx::noise;

GFX_INLINE float elevation(float3 p)
{
    float continents = warped(scaled(p, 0.7f, 0.f));
    float ridges = 1.f - fabsf(warped(scaled(p, 2.3f, 4.f)));
    float dunes = warped(scaled(p, 5.1f, 13.f));
    return continents + 0.3f * ridges * ridges + 0.05f * dunes;
}

__global__ void tint(const float4 *map, const float *ramp, float *colour)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float c = 0.f;
#pragma unroll
    for (int k = 0; k < 24; ++k)
        c = c * map[i].w + ramp[k];
    colour[i] = c;
}

__global__ void bake(const float3 *points, float4 *map, float eps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 p = points[i];
    float h = elevation(p);
    float hx = elevation({p.x + eps, p.y, p.z});
    float hy = elevation({p.x, p.y + eps, p.z});
    float hz = elevation({p.x, p.y, p.z + eps});

    map[i] = make_float4(hx - h, hy - h, hz - h, h);
}
