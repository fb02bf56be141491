#pragma once
#include <cuda/std/variant>

namespace phys {

// Each shape gives its half-width along a unit axis of its own frame.
struct sphere { float r; __device__ float reach(float3) const { return r; } };
struct box { float x, y, z; __device__ float reach(float3 d) const { return x * fabsf(d.x) + y * fabsf(d.y) + z * fabsf(d.z); } };
struct capsule { float r, h; __device__ float reach(float3 d) const { return r + h * fabsf(d.z); } };
struct cylinder { float r, h; __device__ float reach(float3 d) const { return r * hypotf(d.x, d.y) + h * fabsf(d.z); } };
struct disc { float r; __device__ float reach(float3 d) const { return r * hypotf(d.x, d.y); } };
struct rod { float h; __device__ float reach(float3 d) const { return h * fabsf(d.z); } };
struct plate { float x, y; __device__ float reach(float3 d) const { return x * fabsf(d.x) + y * fabsf(d.y); } };
struct ring { float r, tube; __device__ float reach(float3 d) const { return tube + r * hypotf(d.x, d.y); } };
struct ellipsoid { float x, y, z; __device__ float reach(float3 d) const { return norm3df(x * d.x, y * d.y, z * d.z); } };

using shape = cuda::std::variant<sphere, box, capsule, cylinder, disc, rod, plate, ring, ellipsoid>;

struct hard { __device__ float push(float depth) const { return 1e5f * depth; } };
struct springy { float k; __device__ float push(float depth) const { return k * depth; } };
struct padded { float k; __device__ float push(float depth) const { return k * depth * depth; } };

using contact_law = cuda::std::variant<hard, springy, padded>;

}
