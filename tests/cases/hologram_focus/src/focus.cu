#include "holo/propagate.cuh"

using Rgb = holo::Propagator<float, HOLO_APERTURE, 3>;

__global__ void clear_volume(float* v, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v[i] = 0.f;
}

template <class Op>
__global__ void sample_points(Op op, const float3* p, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = op(p[i].x, p[i].y, p[i].z);
}

__global__ void sharpness(const float* v, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 64 >= n) return;
  float s = 0.f;
  HOLO_UNROLL
  for (int k = 0; k < 64; ++k) s += fabsf(v[i + k + 1] - v[i + k]);
  out[i] = s;
}

cudaError_t focus(const Rgb& op, const float3* points, float* volume, float* score, int n, cudaStream_t s) {
  const int blocks = (n + 127) / 128;
  clear_volume<<<blocks, 128, 0, s>>>(score, n);
  sample_points<<<blocks, 128, 0, s>>>(op, points, volume, n);
  sharpness<<<blocks, 128, 0, s>>>(volume, score, n);
  return cudaGetLastError();
}
