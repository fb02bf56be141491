#include "mask_tables.h"

__constant__ auto c_gamma = dither::gamma_ramp();

__constant__ auto c_bayer = dither::bayer();

__constant__ auto c_gain = dither::dot_gain(dither::Count<128>::type{});

__global__ void to_one_bit(const unsigned char* grey, unsigned* bits, int words, int height) {
  const int w = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (w >= words || y >= height) return;
  unsigned out = 0;
#pragma unroll
  for (int b = 0; b < 32; ++b) {
    const int tone = c_gain.at[c_gamma.at[grey[(y * words + w) * 32 + b]] / 2];
    out |= unsigned(tone > 4 * c_bayer.at[(y & 7) * 8 + (b & 7)]) << b;
  }
  bits[y * words + w] = out;
}

__global__ void ink_used(const unsigned* bits, int n, unsigned* total) {
  unsigned s = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) s += __popc(bits[i]);
  atomicAdd(total, s);
}
