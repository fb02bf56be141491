#pragma once
#include <cuda/std/variant>

struct sphere {
    float r;
    __device__ float distance(float3 p) const { return sqrtf(p.x * p.x + p.y * p.y + p.z * p.z) - r; }
};
struct slab {
    float half;
    __device__ float distance(float3 p) const { return fabsf(p.z) - half; }
};
struct box {
    float3 half;
    __device__ float distance(float3 p) const { return fmaxf(fabsf(p.x) - half.x, fmaxf(fabsf(p.y) - half.y, fabsf(p.z) - half.z)); }
};
struct rod {
    float r;
    __device__ float distance(float3 p) const { return sqrtf(p.x * p.x + p.y * p.y) - r; }
};
struct cone {
    float c, s;
    __device__ float distance(float3 p) const { return c * sqrtf(p.x * p.x + p.y * p.y) + s * p.z; }
};
struct plane {
    float3 n;
    __device__ float distance(float3 p) const { return n.x * p.x + n.y * p.y + n.z * p.z; }
};
struct diamond {
    float size;
    __device__ float distance(float3 p) const { return (fabsf(p.x) + fabsf(p.y) + fabsf(p.z) - size) * 0.57735f; }
};

using shape = cuda::std::variant<sphere, slab, box, rod, cone, plane, diamond>;
