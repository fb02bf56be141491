// Effective conductivity of a block of rock by renormalisation, with its
// derivatives with respect to the three calibration parameters.
#include "ad/dual.hpp"

namespace aquifer {

using Real = ad::Dual<3>;

struct Rock {
  const float2* cells;  // porosity, clay fraction
  int stride;
  Real scale, porosity_gain, clay_loss;

  __device__ Real conductivity(int x, int y) const {
    const float2 c = cells[y * stride + x];
    return scale * exp(double(c.x) * porosity_gain + double(-c.y) * clay_loss);
  }
};

__device__ inline Real in_series(const Real& a, const Real& b) {
  return 2.0 * (a * b) / (a + b);
}

__device__ inline Real side_by_side(const Real& a, const Real& b) {
  return 0.5 * (a + b);
}

template <int Level>
__device__ __forceinline__ Real block(const Rock& rock, int x, int y) {
  if constexpr (Level == 0) {
    return rock.conductivity(x, y);
  } else {
    constexpr int h = 1 << ((Level - 1) / 2);
    constexpr bool along_flow = Level % 2 == 1;
    const Real a = block<Level - 1>(rock, x, y);
    const Real b = block<Level - 1>(rock, along_flow ? x + h : x, along_flow ? y : y + h);
    return along_flow ? in_series(a, b) : side_by_side(a, b);
  }
}

}  // namespace aquifer

__global__ void mean_porosity(const float2* cells, int stride, float* out) {
  const int bx = blockIdx.x * blockDim.x + threadIdx.x, by = blockIdx.y;
  float s = 0.f;
  for (int y = 0; y < 8; ++y)
    for (int x = 0; x < 16; ++x) s += cells[(by * 8 + y) * stride + bx * 16 + x].x;
  out[by * (stride / 16) + bx] = s / 128.f;
}

__global__ void upscale(const float2* cells, int stride, double3 theta, aquifer::Real* out) {
  const int bx = blockIdx.x * blockDim.x + threadIdx.x, by = blockIdx.y;
  const aquifer::Rock rock{cells, stride, ad::seed<3>(theta.x, 0), ad::seed<3>(theta.y, 1), ad::seed<3>(theta.z, 2)};
  out[by * (stride / 16) + bx] = aquifer::block<7>(rock, bx * 16, by * 8);
}
