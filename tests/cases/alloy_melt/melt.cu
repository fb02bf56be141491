// Chemical potentials of the melt, for the phase-field driving force.
#include "generated/liquid_phase.cuh"

constexpr int n_species = 8;

__global__ void melt_potentials(const double* fractions, const double* temperature, double* potentials, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;

  double site[n_species], mu[n_species];
#pragma unroll
  for (int s = 0; s < n_species; ++s) site[s] = fractions[s * cells + cell];

  calphad::liquid_potentials(site, temperature[cell] * 1e-3, mu);

#pragma unroll
  for (int s = 0; s < n_species; ++s) potentials[s * cells + cell] = mu[s];
}
