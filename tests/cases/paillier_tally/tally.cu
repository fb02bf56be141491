#include "limbs.cuh"

using Cipher = bn::Residue<12>;

constexpr unsigned long long kPublicExponent = 0xd6e8feb86659fd93ull;

template <unsigned long long E>
__device__ __forceinline__ Cipher power(const Cipher& base) {
  if constexpr (E == 1) {
    return base;
  } else {
    const Cipher half = power<E / 2>(base);
    const Cipher square = half * half;
    if constexpr (E % 2) return square * base;
    else return square;
  }
}

__global__ void combine(const Cipher* votes, Cipher* totals, int per_thread) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  Cipher sum = votes[t * per_thread];
#pragma unroll 1
  for (int k = 1; k < per_thread; ++k) sum = sum * votes[t * per_thread + k];
  totals[t] = sum;
}

__global__ void rerandomise(Cipher* votes, const Cipher* nonce, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) votes[i] = votes[i] * power<kPublicExponent>(nonce[i]);
}

__global__ void fingerprint(const Cipher* votes, uint32_t* out) {
  uint32_t h = 2166136261u;
  for (uint32_t limb : votes[threadIdx.x].limb) h = (h ^ limb) * 16777619u;
  out[threadIdx.x] = h;
}
