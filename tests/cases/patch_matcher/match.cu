#include <cuda_runtime.h>

namespace vision {

struct Tuning {
  static constexpr int kThreads = 256;
  static constexpr int kResidentBlocks = 8;
};

template <int N>
struct Descriptor {
  float v[N];
  __device__ explicit Descriptor(const float* from, int stride) {
#pragma unroll
    for (int k = 0; k < N; ++k) v[k] = from[k * stride];
  }
  __device__ float distance(const float* other) const {
    float d = 0.f;
#pragma unroll
    for (int k = 0; k < N; ++k) d += (v[k] - other[k]) * (v[k] - other[k]);
    return d;
  }
};

__global__ void __launch_bounds__(1024, 2) normalise(float* v, const float* norm, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= rsqrtf(norm[i / 96]);
}

template <class Config>
__global__ void
__launch_bounds__(Config::kThreads, Config::kResidentBlocks)
nearest(const float* queries, const float* words, int* match, int n, int vocabulary) {
  const int i = blockIdx.x * Config::kThreads + threadIdx.x;
  if (i >= n) return;
  const Descriptor<96> query(queries + i, n);
  float best = 3.4e38f;
  int at = -1;
#pragma unroll 1
  for (int w = 0; w < vocabulary; ++w) {
    const float d = query.distance(words + 96 * w);
    if (d < best) { best = d; at = w; }
  }
  match[i] = at;
}

void quantise(float* queries, const float* norm, const float* words, int* match, int n, int vocabulary) {
  normalise<<<(96 * n + 1023) / 1024, 1024>>>(queries, norm, 96 * n);
  nearest<Tuning><<<(n + 255) / 256, Tuning::kThreads>>>(queries, words, match, n, vocabulary);
}

}  // namespace vision
