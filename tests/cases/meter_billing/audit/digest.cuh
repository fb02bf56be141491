#pragma once

#include <cstdint>

namespace audit {

constexpr int kPageWords = 416;
constexpr int kHeaderWords = 8;

__device__ inline uint32_t HeaderParity(const uint32_t* header) {
  uint32_t parity = 0;
#pragma unroll
  for (int w = 0; w < kHeaderWords; ++w) parity ^= header[w];
  return parity;
}

// Polynomial digest of a meter's event log, under the operator's key and modulus.
__device__ inline uint64_t PageDigest(const uint32_t* page, uint64_t key, uint64_t modulus) {
  uint64_t digest = 1;
#pragma unroll
  for (int w = 0; w < kPageWords; ++w) {
    digest = (digest * key + page[w]) % modulus;
  }
  return digest;
}

}  // namespace audit
