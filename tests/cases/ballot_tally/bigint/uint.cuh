#pragma once

namespace big {

template <int L>
struct UInt {
  unsigned limb[L];
};

__device__ __forceinline__ unsigned mac(unsigned a, unsigned b, unsigned c, unsigned& carry) {
  unsigned lo;
  asm("{\n\t.reg .u32 h;\n\t"
      "mad.lo.cc.u32 %0, %2, %3, %4;\n\t"
      "madc.hi.u32 h, %2, %3, 0;\n\t"
      "add.cc.u32 %0, %0, %1;\n\t"
      "addc.u32 %1, h, 0;\n\t}"
      : "=&r"(lo), "+r"(carry) : "r"(a), "r"(b), "r"(c));
  return lo;
}

template <int L>
__device__ bool operator==(const UInt<L>& a, const UInt<L>& b) {
  unsigned diff = 0;
#pragma unroll
  for (int i = 0; i < L; ++i) diff |= a.limb[i] ^ b.limb[i];
  return diff == 0;
}

}  // namespace big
