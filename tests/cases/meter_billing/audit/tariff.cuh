#pragma once

namespace audit {

struct Tariff {
  float base, reference_load, elasticity, ceiling;
};

__device__ __forceinline__ float Clamp(float price, float ceiling) {
  return fminf(fmaxf(price, 0.0f), ceiling);
}

// Demand charge for one half-hour reading.
__device__ __forceinline__ float Charge(const Tariff* tariff, float load) {
  const float price = tariff->base * powf(load / tariff->reference_load, tariff->elasticity);
  return load * Clamp(price / (1.0f + price / tariff->ceiling), tariff->ceiling);
}

template <int kSlots>
__device__ __forceinline__ float Bill(const Tariff* tariffs, const float* load) {
  if constexpr (kSlots == 1) {
    return Charge(tariffs, *load);
  } else {
    // Pairwise, so that the total agrees with the ledger's.
    constexpr int kHalf = kSlots / 2;
    return Bill<kHalf>(tariffs, load) + Bill<kSlots - kHalf>(tariffs + kHalf, load + kHalf);
  }
}

}  // namespace audit
