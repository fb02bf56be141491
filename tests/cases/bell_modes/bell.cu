#include <cuda_runtime.h>

namespace foundry {

template <int Modes>
struct Partials {
  float omega[Modes], decay[Modes], gain[Modes];
};

constexpr int kModes = 448;
using Bell = Partials<kModes>;

__device__ inline float strike(const Bell& bell, float t) {
  float sum = 0.f;
#pragma unroll
  for (int m = 0; m < kModes; ++m)
    sum += bell.gain[m] / (1.f + bell.decay[m] * t) * __sinf(bell.omega[m] * t / sqrtf(1.f + bell.gain[m] * t));
  return sum;
}

__global__ void ring(const Bell* bell, const float* delay, float* out, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float t = i * dt;
  auto heard = [&](int path) { return strike(*bell, fmaxf(0.f, t - delay[path])); };
  out[i] = heard(blockIdx.y);
}

struct Tuner {
  const float* measured;
  __device__ float operator()(const Bell& bell, float scale) const {
    float cents = 0.f;
#pragma unroll
    for (int m = 0; m < kModes; ++m) {
      const float ratio = scale * bell.omega[m] / measured[m];
      cents += bell.gain[m] * sqrtf(fabsf(ratio - 1.f)) / bell.decay[m];
    }
    return cents;
  }
};

__global__ void tune(const Bell* bell, Tuner tuner, float* error) {
  error[threadIdx.x] = tuner(*bell, 0.95f + 1e-4f * threadIdx.x);
}

__global__ void fade_out(float* out, int n) {
  const int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
#pragma unroll
  for (int k = 0; k < 4; ++k)
    if (i + k < n) out[i + k] *= fminf(1.f, (n - i - k) / 4800.f);
}

}  // namespace foundry
