#include <ice/ridging.cuh>

__global__ void strain_rates(const float2* u, ice::Cell* cells, int nx, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + nx + 1 >= n) return;
  const int corner[4] = {0, 1, nx, nx + 1};
  float div = 0.f, shear = 0.f;
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    const float2 v = u[i + corner[c]];
    div += (c & 1 ? v.x : -v.x) + (c & 2 ? v.y : -v.y);
    shear += (c & 2 ? v.x : -v.x) + (c & 1 ? v.y : -v.y);
  }
  cells[i].strain = 0.5f * div;
  cells[i].shear = 0.5f * shear;
}

__global__ void ridge_cells(ice::Hibler scheme, const ice::Cell* cells, float* open, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    open[i] = scheme.opening(cells[i]);
}

void ice_step(const float2* u, ice::Cell* cells, float* open, ice::Hibler scheme, int nx, int n) {
  strain_rates<<<(n + 255) / 256, 256>>>(u, cells, nx, n);
  ridge_cells<<<264, 256>>>(scheme, cells, open, n);
}
