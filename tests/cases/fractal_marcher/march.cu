// Sphere-traces a fractal into a depth buffer, then blurs the buffer.
#include "scene/bulb.cuh"

using scene::vec3;

template <int Steps, class Field>
__device__ __forceinline__ float trace(const Field &field, vec3 eye, vec3 dir, float t = 0.0f) {
    if constexpr (Steps == 0)
        return t;
    else
        return trace<Steps - 1>(field, eye, dir, t + fminf(field(eye + dir * t), 0.25f));
}

__global__ void blur_depth(const float *depth, float *smooth) {
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k < 17; ++k)
        sum += depth[px + k];
    smooth[px] = sum / 17.0f;
}

__global__ void render_depth(float *depth, int width, float power) {
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    vec3 dir{(px % width + 0.5f) / width - 0.5f, (px / width + 0.5f) / width - 0.5f, 1.0f};
    float t = trace<64>(scene::Bulb<12>{power}, vec3{0.0f, 0.0f, -2.5f}, dir * (1.0f / dir.length()));
    depth[px] = t;
}
