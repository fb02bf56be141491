// Bakes the lighting terms of irradiance probes.
#include "qmc/integrate.hpp"

template <int Points>
using Pattern = qmc::korobov<Points>;

struct Probe
{
    float2 shift;
    float roughness, horizon;
};

struct Occlusion
{
    float horizon;
    __device__ float operator()(float2 p) const { return sqrtf(p.x) > horizon * p.y ? 1.0f : 0.0f; }
};

struct Lobe
{
    float alpha;
    __device__ float operator()(float2 p) const
    {
        const float c = (1.0f - p.x) / (1.0f + (alpha * alpha - 1.0f) * p.x);
        return c * fabsf(__cosf(6.2831853f * p.y));
    }
};

__global__ void bake(const Probe* probes, float4* terms, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    const Probe probe = probes[i];

    float4 t;
    t.x = qmc::mean<Pattern<61>>(probe.shift, Occlusion{probe.horizon});
    t.y = qmc::mean<qmc::korobov<17711, 10946>>(probe.shift, Lobe{1.0f});
    t.z = qmc::mean<Pattern<4999>>(probe.shift, Lobe{probe.roughness});
    t.w = qmc::mean<Pattern<127>>(probe.shift, Lobe{0.5f * probe.roughness});
    terms[i] = t;
}
