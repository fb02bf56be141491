// Shallow-ice flux with longitudinal coupling: the driving stress is averaged over a window,
// and the shear is integrated through the column with Glen's flow law.
#include <cuda_runtime.h>

namespace ice {

constexpr int kLayers = 20;
constexpr int kReach = 2;
constexpr int kSmoothTaps = 64;
constexpr float kRhoG = 8927.1f;

struct Grid {
    int nx, ny;
    float dx;
    __device__ int at(int i, int j) const { return min(max(j, 0), ny - 1) * nx + min(max(i, 0), nx - 1); }
};

__constant__ float c_sigma[kLayers];
__constant__ float c_memory[kSmoothTaps];

__device__ inline float softness(float kelvin, float depth)
{
    const float corrected = kelvin + 8.7e-4f * depth;
    const float q = corrected < 263.15f ? 6.0e4f : 1.39e5f;
    const float a = corrected < 263.15f ? 3.61e-13f : 1.73e3f;
    return a * expf(-q / (8.314f * corrected));
}

__global__ void mass_balance(const float *snowfall, float *balance, int cells)
{
    const int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= cells) return;
    float total = 0.f;
#pragma unroll
    for (int t = 0; t < kSmoothTaps; ++t)
        total += c_memory[t] * snowfall[t * cells + c];
    balance[c] = total;
}

__global__ void column_flux(Grid g, const float *surface, const float *thickness, const float *temperature,
                            float glen, float2 *flux)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= g.nx || j >= g.ny) return;

    float profile[4];
#pragma unroll
    for (int k = 0; k < 4; ++k)
        profile[k] = temperature[4 * g.at(i, j) + k];

    float2 q = make_float2(0.f, 0.f);
#pragma unroll
    for (int dj = -1; dj <= 1; ++dj) {
#pragma unroll
        for (int di = -1; di <= 1; ++di) {
            const float h = thickness[g.at(i + di, j + dj)];
            const float sx = (surface[g.at(i + di + 1, j + dj)] - surface[g.at(i + di - 1, j + dj)]) / (2.f * g.dx);
            const float sy = (surface[g.at(i + di, j + dj + 1)] - surface[g.at(i + di, j + dj - 1)]) / (2.f * g.dx);
            const float slope = sqrtf(sx * sx + sy * sy);
            const float weight = 1.f / (kReach + di * di + dj * dj);

            float speed = 0.f, carried = 0.f;
#pragma unroll
            for (int layer = 0; layer < kLayers; ++layer) {
                const float depth = h * c_sigma[layer];
                float kelvin = 0.f;
#pragma unroll
                for (int k = 3; k >= 0; --k)
                    kelvin = kelvin * c_sigma[layer] + profile[k];
                const float stress = kRhoG * depth * slope;
                speed += 2.f * softness(kelvin, depth) * powf(stress, glen) * h / kLayers;
                carried += speed * h / kLayers;
            }
            q.x -= weight * carried * sx / (slope + 1e-9f);
            q.y -= weight * carried * sy / (slope + 1e-9f);
        }
    }
    flux[g.at(i, j)] = q;
}

}  // namespace ice
