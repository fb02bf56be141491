#pragma once
#include <cstdint>

namespace bn {

// (carry, acc) = a * b + acc + carry
__device__ __forceinline__ void mac(uint32_t& acc, uint32_t& carry, uint32_t a, uint32_t b) {
  asm volatile("{ .reg .u32 hi;\n"
      "mad.lo.cc.u32 %0, %2, %3, %0;\n"
      "madc.hi.u32 hi, %2, %3, 0;\n"
      "add.cc.u32 %0, %0, %1;\n"
      "addc.u32 %1, hi, 0; }"
      : "+r"(acc), "+r"(carry) : "r"(a), "r"(b));
}

template <int Limbs>
struct Residue {
  uint32_t limb[Limbs];

  // Product modulo 2^(32 Limbs).
  friend __device__ __forceinline__ Residue operator*(const Residue& a, const Residue& b) {
    Residue r{};
#pragma unroll
    for (int i = 0; i < Limbs; ++i) {
      uint32_t carry = 0;
#pragma unroll
      for (int j = 0; j < Limbs - i; ++j) mac(r.limb[i + j], carry, a.limb[i], b.limb[j]);
    }
    return r;
  }
};

}  // namespace bn
