#include "bigint/residue.cuh"

__constant__ unsigned c_modulus[8];
__constant__ unsigned c_inverse;

struct Election {
  static constexpr int limbs = 8;
  static __device__ unsigned modulus(int i) { return c_modulus[i]; }
  static __device__ unsigned inverse() { return c_inverse; }
};
using Fp = big::Residue<Election>;

// Homomorphic sum: multiply the ciphertexts of one precinct.
__global__ void combine(const Fp* ballots, int per_precinct, Fp* out) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  Fp acc = ballots[p * per_precinct];
#pragma unroll 1
  for (int i = 1; i < per_precinct; ++i) acc = acc * ballots[p * per_precinct + i];
  out[p] = acc;
}

__device__ static Fp raise(const Fp& base, const Fp& one, unsigned long long challenge) {
  Fp acc = one;
  int bit = 23;
#pragma unroll
  do {
    acc = acc * acc;
    if (challenge >> bit & 1) acc = acc * base;
  } while (--bit >= 0);
  return acc;
}

__global__ void check_proofs(const Fp* commit, const Fp* key, const Fp* expected, Fp one,
                             const unsigned long long* challenge, bool* ok, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Fp lhs = commit[i] * raise(key[i], one, challenge[i]);
  ok[i] = lhs.n == expected[i].n;
}
