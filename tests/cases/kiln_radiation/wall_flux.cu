// Net radiative flux on the brick lining of a rotary kiln.
#include "gas.cuh"

namespace kiln {

constexpr int BANDS = 60, FACETS = 46, FIT = 12;
constexpr double SIGMA = 5.670374e-8;

__device__ double conductivity(const double *fit, double kelvin)
{
  double k = 0.0;
  #pragma unroll
  for (int i = 0; i < FIT; ++i) k = k * kelvin + fit[i];
  return k;
}

__global__ void wall_flux(const Band *bands, const double3 *facet, const double *fit,
                          const double *temperature, double *flux, double radius)
{
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  const double t = temperature[cell], z = 0.05 * cell;

  auto view = [&](const double3 &f) {
    const double dz = f.z - z, d2 = f.x * f.x + dz * dz;
    return f.y * atan2(radius, sqrt(d2)) / (d2 + radius) * log1p(d2 / radius);
  };

  double seen = 0.0;
  #pragma unroll
  for (int f = 0; f < FACETS; ++f)
    seen += view(facet[f]);

  const double eps = emissivity<BANDS>(bands, t, 1.8 * radius);
  const double loss = conductivity(fit, t) * (t - 300.0);
  flux[cell] = SIGMA * t * t * t * t * (eps + (1.0 - eps) * seen) - loss;
}

} // namespace kiln
