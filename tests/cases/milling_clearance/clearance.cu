#include "shapes.cuh"

struct cut {
    shape stock, cutter, bounds;
};

__device__ inline float distance_to(const shape &s, float3 p)
{
    return cuda::std::visit([&](const auto &x) { return x.distance(p); }, s);
}

__global__ void fixture_distance(const shape *fixtures, int count, const float3 *points, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float d = 1e30f;
#pragma unroll 4
    for (int k = 0; k < count; ++k)
        d = fminf(d, distance_to(fixtures[k], points[i]));
    out[i] = d;
}

__global__ void clearance(const cut *jobs, const float3 *points, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const cut &job = jobs[blockIdx.y];
    float3 p = points[i];
    float d = cuda::std::visit([&](const auto &t, const auto &w, const auto &c) {
        return fmaxf(fmaxf(t.distance(p), -w.distance(p)), c.distance(p));
    }, job.stock, job.cutter, job.bounds);
    out[blockIdx.y * gridDim.x * blockDim.x + i] = d;
}
