#include "props/blend.cuh"

using hvac::Blend;
using hvac::real;

__global__ void mix_streams(const real* a, const real* b, real* out, real share, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = share * a[i] + (1 - share) * b[i];
}

__global__ void evaporator(const int* fluid, const real* kelvin, const real* density, real* pressure, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Blend blend{fluid[i]};
  const real z = 1 + blend.residual(kelvin[i] / 370, density[i] / 500);
  pressure[i] = z * density[i] * blend.gas_constant() * kelvin[i];
}
