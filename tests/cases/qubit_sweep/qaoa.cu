// Sweeps the angles of a variational circuit. Each thread holds a whole state vector.
#include "gates.cuh"

#define REGISTER_BUDGET(n) __maxnreg__(n)

template <int Qubits> __device__ float energy(const float *cost, const float3 *angles, int depth) {
  Register<Qubits> psi;
#pragma unroll
  for (int k = 0; k < psi.size; ++k) psi.re[k] = 1, psi.im[k] = 0;

  for (int layer = 0; layer < depth; ++layer) {
    psi.phase(cost, angles[layer].x);
    psi.mix(__cosf(angles[layer].y), __sinf(angles[layer].y));
    psi.template mix<Qubits - 1>(__cosf(angles[layer].z), __sinf(angles[layer].z));
  }

  float sum = 0;
#pragma unroll
  for (int k = 0; k < psi.size; ++k) sum += cost[k] * (psi.re[k] * psi.re[k] + psi.im[k] * psi.im[k]);
  return sum / psi.size;
}

__global__ void REGISTER_BUDGET(40)
sweep_triangle(const float *cost, const float3 *angles, int depth, float *out) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  out[t] = energy<3>(cost, angles + t * depth, depth);
}

__global__ void REGISTER_BUDGET(64)
sweep_hexagon(const float *cost, const float3 *angles, int depth, float *out) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  out[t] = energy<6>(cost, angles + t * depth, depth);
}
