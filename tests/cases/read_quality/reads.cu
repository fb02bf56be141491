// Quality control of sequencing reads: expected errors and seed k-mers.
#include "bio/warp.cuh"

constexpr int kReadLength = 256;

__constant__ unsigned char adapter[4096];

template <int K>
__global__ void seeds(const unsigned char *bases, unsigned *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = bio::pack_bases<K>(bases + i) ^ bio::pack_bases<K>(adapter);
}
template __global__ void seeds<11>(const unsigned char *, unsigned *);
template __global__ void seeds<15>(const unsigned char *, unsigned *);

__global__ void __launch_bounds__(128, 4) expected_errors(const unsigned char *phred, float *errors) {
  const int read = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0.0f;
  BIO_UNROLL
  for (int k = 0; k < kReadLength / 32; ++k)
    sum += exp10f(-0.1f * phred[read * kReadLength + 32 * k + lane]);
  sum = bio::warp_fold(sum, [](float a, float b) { return a + b; });
  if (lane == 0) errors[read] = sum;
}
