#pragma once

namespace radiomics {

template <int Levels>
struct Cooccurrence {
  struct Storage { unsigned count[Levels][Levels]; };

  static __device__ Storage& storage() {
    __shared__ Storage block_counts;
    return block_counts;
  }

  __device__ Cooccurrence() {
    for (int k = threadIdx.x; k < Levels * Levels; k += blockDim.x) storage().count[k / Levels][k % Levels] = 0;
    __syncthreads();
  }
  __device__ void add(int a, int b) { atomicAdd(&storage().count[a * Levels / 256][b * Levels / 256], 1u); }
  __device__ float energy() const {
    __syncthreads();
    float e = 0.f;
    for (int k = threadIdx.x; k < Levels * Levels; k += blockDim.x) {
      const float c = storage().count[k / Levels][k % Levels];
      e += c * c;
    }
    return e;
  }
};

__device__ inline float block_sum(float x) {
  __shared__ float partial[256];
  partial[threadIdx.x] = x;
  for (int d = 128; d; d >>= 1) {
    __syncthreads();
    if (threadIdx.x < d) partial[threadIdx.x] += partial[threadIdx.x + d];
  }
  __syncthreads();
  return partial[0];
}

}  // namespace radiomics
