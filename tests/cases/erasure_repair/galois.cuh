// Arithmetic in GF(2^32) modulo x^32 + x^22 + x^2 + x + 1.
#pragma once
#include <stdint.h>

struct Gf {
  uint32_t bits;
};

__device__ inline Gf operator+(Gf a, Gf b) { return {a.bits ^ b.bits}; }

__device__ inline Gf operator*(Gf a, Gf b) {
  uint32_t product = 0;
  for (int bit = 0; bit < 32; ++bit) {
    if (b.bits >> bit & 1) product ^= a.bits;
    a.bits = (a.bits << 1) ^ (a.bits >> 31 ? 0x00400007u : 0u);
  }
  return {product};
}

__device__ inline uint32_t Parity(uint32_t word) {
  for (int shift = 16; shift > 0; shift /= 2) word ^= word >> shift;
  return word & 1;
}
