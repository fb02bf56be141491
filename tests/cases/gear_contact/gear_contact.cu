/* Tooth contact analysis of a spiral bevel pair. One thread per roll position. */
#include "flank.h"

struct Contact {
    float u, v, gap, curvature, twist;
};

static __device__ float separation(const Cutter &pinion, const Cutter &wheel, float u, float v, float roll)
{
    Vec a = offset_point(pinion, u, v, roll);
    Vec b = offset_point(wheel, u, v, -roll * pinion.ratio);
    return length(a - b);
}

static __device__ float2 downhill(const Cutter &pinion, const Cutter &wheel, float u, float v, float roll)
{
    const float h = 2e-3f;
    float du = separation(pinion, wheel, u + h, v, roll) - separation(pinion, wheel, u - h, v, roll);
    float dv = separation(pinion, wheel, u, v + h, roll) - separation(pinion, wheel, u, v - h, roll);
    return make_float2(-du / (2 * h), -dv / (2 * h));
}

extern "C" __global__ void blank_outline(const Cutter *cutters, Vec *outline, int n)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < n)
        outline[t] = blade_point(cutters[0], t / (float)n, 0.0f);
}

extern "C" __global__ void find_contact(const Cutter *cutters, const float *rolls, Contact *path, int n, int steps)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n)
        return;
    const Cutter pinion = cutters[0], wheel = cutters[1];
    float roll = rolls[t], u = 0.5f, v = 0.5f;
    for (int s = 0; s < steps; s++) {
        float2 d = downhill(pinion, wheel, u, v, roll);
        d = downhill(pinion, wheel, u + 0.025f * d.x, v + 0.025f * d.y, roll);
        u = clamp01(u + 0.05f * d.x);
        v = clamp01(v + 0.05f * d.y);
    }
    Contact c;
    c.u = u;
    c.v = v;
    c.gap = separation(pinion, wheel, u, v, roll);
    c.curvature = (downhill(pinion, wheel, u - 0.01f, v, roll).x - downhill(pinion, wheel, u + 0.01f, v, roll).x) * 50.0f;
    c.twist = (downhill(pinion, wheel, u, v - 0.01f, roll).x - downhill(pinion, wheel, u, v + 0.01f, roll).x) * 50.0f;
    path[t] = c;
}
