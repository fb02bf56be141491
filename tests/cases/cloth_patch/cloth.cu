// Position-based cloth: every thread relaxes one quad of four particles.
#include <cuda_runtime.h>

namespace cloth {

constexpr int kRelaxations = 64;

struct Quad {
    float3 p[4];
};

__device__ inline void keepApart(float3 &a, float3 &b, float rest, float stiffness) {
    const float3 d = make_float3(b.x - a.x, b.y - a.y, b.z - a.z);
    const float len = sqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 1e-9f);
    const float k = 0.5f * stiffness * (len - rest) / len;
    a.x += k * d.x; a.y += k * d.y; a.z += k * d.z;
    b.x -= k * d.x; b.y -= k * d.y; b.z -= k * d.z;
}

__global__ void applyWind(float *xyz, float gust, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
#pragma unroll
    for (int k = 0; k < 12; ++k) xyz[12 * i + k] += gust * (k % 3 == 0);
}

__global__ void relaxQuads(Quad *quads, float rest, float radius, int substeps, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Quad q = quads[i];

    for (int step = 0; step < substeps; ++step) {
#pragma unroll
        for (int v = 0; v < 4; ++v) q.p[v].y -= 0.002f;

#pragma unroll
        for (int pass = 0; pass < kRelaxations; ++pass) {
            const float stiffness = 0.9f - 0.005f * pass;
            // stretch
#pragma unroll
            for (int e = 0; e < 4; ++e)
                keepApart(q.p[e], q.p[(e + 1) & 3], rest, stiffness);
            // shear
#pragma unroll
            for (int e = 0; e < 2; ++e)
                keepApart(q.p[e], q.p[e + 2], 1.41421356f * rest, 0.5f * stiffness);
            // the ball that the cloth hangs over
#pragma unroll
            for (int v = 0; v < 4; ++v) {
                float3 &p = q.p[v];
                const float r = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z + 1e-9f);
                const float push = fmaxf(radius / r, 1.0f);
                p.x *= push; p.y *= push; p.z *= push;
            }
        }
    }
    quads[i] = q;
}

void step(Quad *quads, int n, cudaStream_t stream) {
    applyWind<<<(n + 127) / 128, 128, 0, stream>>>(&quads->p[0].x, 0.01f, n);
    relaxQuads<<<(n + 127) / 128, 128, 0, stream>>>(quads, 0.1f, 0.5f, 4, n);
}

}  // namespace cloth
