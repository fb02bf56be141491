// Derives the challenges of a proof from its transcript.
#include "algebra/tower.hpp"

using algebra::Fp;
using algebra::Fp12;

__global__ void FoldColumns(const Fp* columns, Fp alpha, Fp* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  Fp acc{0};
#pragma unroll
  for (int c = 0; c < 32; ++c) acc = acc * alpha + columns[row * 32 + c];
  out[row] = acc;
}

__global__ void DeriveChallenges(const Fp12* transcript, const Fp12* keys, Fp12* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  Fp12 x = transcript[row];
  x = (x + keys[0]).Seventh();
  x = (x + keys[1]).Seventh();
  x = (x + keys[2]).Seventh();
  x = (x + keys[3]).Seventh();
  x = (x + keys[4]).Seventh();
  x = (x + keys[5]).Seventh();
  x = (x + keys[6]).Seventh();
  x = (x + keys[7]).Seventh();
  x = (x + keys[8]).Seventh();
  x = (x + keys[9]).Seventh();
  x = (x + keys[10]).Seventh();
  x = (x + keys[11]).Seventh();
  x = (x + keys[12]).Seventh();
  x = (x + keys[13]).Seventh();
  x = (x + keys[14]).Seventh();
  x = (x + keys[15]).Seventh();
  x = (x + keys[16]).Seventh();
  x = (x + keys[17]).Seventh();
  x = (x + keys[18]).Seventh();
  x = (x + keys[19]).Seventh();

  out[row] = x;
}
