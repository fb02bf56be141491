#pragma once

namespace hvac {

using real = double;

struct Blend {
  int id;

  __device__ real gas_constant() const {
    switch (id & 3) {
      case 0: return 81.49;
      case 1: return 159.8;
      case 2: return 114.5;
      default: return 188.9;
    }
  }

  __device__ real residual(real t, real d) const {
    switch (id) {
#define BLEND(code, n1, w1, n2, w2, tc) \
      case code: return n1 * d * sin(w1 * t) + n2 * exp(-w2 * d) * log(t + tc);
#include "blends.def"
#undef BLEND
      default: return 0;
    }
  }
};

}  // namespace hvac
