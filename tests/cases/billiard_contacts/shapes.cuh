#pragma once
#include <cuda/std/variant>

struct disc {
    float2 centre;
    float radius;
};

__device__ inline float gap(disc a, disc b)
{
    return fabsf(a.centre.x - b.centre.x) + fabsf(a.centre.y - b.centre.y) - 1.4142f * (a.radius + b.radius);
}

struct ball { float2 at; __device__ disc bounds() const { return {at, 0.026f}; } };
struct cue_tip { float2 at; float wear; __device__ disc bounds() const { return {at, 0.005f + wear}; } };
struct cushion { float2 at; float length; __device__ disc bounds() const { return {at, length / 2}; } };
struct jaw { float2 at; float curve; __device__ disc bounds() const { return {at, curve}; } };
struct hole { disc mouth; __device__ disc bounds() const { return mouth; } };
struct skittle { float2 at; bool down; __device__ disc bounds() const { return {at, down ? 0.05f : 0.01f}; } };
struct bumper { float2 at; __device__ disc bounds() const { return {at, 0.03f}; } };
template <int Rows> struct rack { float2 at; __device__ disc bounds() const { return {at, 0.033f * Rows}; } };
template <int Prongs> struct rest { float2 at; __device__ disc bounds() const { return {at, 0.02f * Prongs}; } };

using body = cuda::std::variant<ball, cue_tip, cushion, jaw, hole, skittle, bumper, rack<2>, rack<3>, rack<4>, rack<5>, rack<6>,
                                rest<1>, rest<2>, rest<3>, rest<4>, rest<5>, rest<6>, rack<7>, rack<8>>;
