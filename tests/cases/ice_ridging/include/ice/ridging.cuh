#pragma once

#ifndef ICE_CATEGORIES
#define ICE_CATEGORIES 5
#endif
#define ICE_UNROLL _Pragma("unroll")

namespace ice {

struct Cell { float strain, shear, snow; };

template <class Scheme>
struct Redistribution {
  const float* thickness;
  int substeps;

  __device__ float opening(const Cell& c) const {
    float open = 0.f;
    for (int s = 0; s < substeps; ++s) {
      const float rate = c.strain + 0.25f * s * c.shear;
      ICE_UNROLL
      for (int k = 0; k < ICE_CATEGORIES; ++k) {
        float h = thickness[k];
        ICE_UNROLL
        for (int pass = 0; pass < 2; ++pass)
          h = static_cast<const Scheme*>(this)->ridge(h, rate);
        open += h / (1.f + c.snow + open);
      }
    }
    return open;
  }
};

struct Hibler : Redistribution<Hibler> {
  float hstar;
  __device__ float ridge(float h, float rate) const {
    return 2.f * sqrtf(hstar * h) * powf(h, rate);
  }
};

}  // namespace ice
