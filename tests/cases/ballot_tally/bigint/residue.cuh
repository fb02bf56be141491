#pragma once
#include "uint.cuh"

namespace big {

// Lazy Montgomery residue; the modulus leaves two spare bits.
template <class Ring>
struct Residue {
  static constexpr int L = Ring::limbs;
  UInt<L> n;

  __device__ __forceinline__ Residue operator*(const Residue& o) const {
    Residue r{};
#pragma unroll
    for (int i = 0; i < L; ++i) {
      unsigned c1 = 0, c2 = 0;
      const unsigned t0 = mac(n.limb[0], o.n.limb[i], r.n.limb[0], c1);
      const unsigned q = t0 * Ring::inverse();
      mac(q, Ring::modulus(0), t0, c2);
#pragma unroll
      for (int j = 1; j < L; ++j)
        r.n.limb[j - 1] = mac(q, Ring::modulus(j), mac(n.limb[j], o.n.limb[i], r.n.limb[j], c1), c2);
      r.n.limb[L - 1] = c1 + c2;
    }
    return r;
  }
};

}  // namespace big
