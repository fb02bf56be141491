// Narrow-band emissivity of the flue gas.
#pragma once

namespace kiln {

struct Band { double strength, exponent, width; };

template <int Bands>
__device__ __noinline__ double emissivity(const Band *band, double kelvin, double path)
{
  double sum = 0.0;
  #pragma unroll
  for (int b = 0; b < Bands; ++b) {
    const double kappa = band[b].strength * pow(kelvin * 1e-3, band[b].exponent);
    sum += band[b].width * (1.0 - exp(-kappa * path / sqrt(1.0 + kappa)));
  }
  return sum;
}

} // namespace kiln
