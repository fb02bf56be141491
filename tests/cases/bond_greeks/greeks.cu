// First and second derivatives of a bond's price in the four parameters of a rational yield curve.
#include "ad/jet.h"

using ad::Jet;

struct Curve {
  Jet level, slope, bend, decay;

  __device__ __forceinline__ Jet Forward(double t) const {
    const Jet x = Jet(t) / decay;
    return level + (slope + bend / (x + 2.0)) / (x + 1.0);
  }
};

// Rolls a value back over the half year that ends at t.
__device__ __forceinline__ Jet RollBack(const Curve& c, const Jet& value, double coupon, double t) {
  return (value + coupon) / (0.5 * c.Forward(t - 0.25) + 1.0);
}

__global__ void AccruedInterest(const double* coupon, const double* elapsed, double* accrued) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  accrued[b] = coupon[b] * elapsed[b] / 0.5;
}

__global__ void BondGreeks(const double* params, const double* coupons, double* greeks) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  const Curve curve{Jet::Input(params[0], 0), Jet::Input(params[1], 1),
                    Jet::Input(params[2], 2), Jet::Input(params[3], 3)};
  const double coupon = coupons[b];

  Jet pv(100.0);
  pv = RollBack(curve, pv, coupon, 16.0);
  pv = RollBack(curve, pv, coupon, 15.5);
  pv = RollBack(curve, pv, coupon, 15.0);
  pv = RollBack(curve, pv, coupon, 14.5);
  pv = RollBack(curve, pv, coupon, 14.0);
  pv = RollBack(curve, pv, coupon, 13.5);
  pv = RollBack(curve, pv, coupon, 13.0);
  pv = RollBack(curve, pv, coupon, 12.5);
  pv = RollBack(curve, pv, coupon, 12.0);
  pv = RollBack(curve, pv, coupon, 11.5);
  pv = RollBack(curve, pv, coupon, 11.0);
  pv = RollBack(curve, pv, coupon, 10.5);
  pv = RollBack(curve, pv, coupon, 10.0);
  pv = RollBack(curve, pv, coupon, 9.5);
  pv = RollBack(curve, pv, coupon, 9.0);
  pv = RollBack(curve, pv, coupon, 8.5);
  pv = RollBack(curve, pv, coupon, 8.0);
  pv = RollBack(curve, pv, coupon, 7.5);
  pv = RollBack(curve, pv, coupon, 7.0);
  pv = RollBack(curve, pv, coupon, 6.5);
  pv = RollBack(curve, pv, coupon, 6.0);
  pv = RollBack(curve, pv, coupon, 5.5);
  pv = RollBack(curve, pv, coupon, 5.0);
  pv = RollBack(curve, pv, coupon, 4.5);
  pv = RollBack(curve, pv, coupon, 4.0);
  pv = RollBack(curve, pv, coupon, 3.5);
  pv = RollBack(curve, pv, coupon, 3.0);
  pv = RollBack(curve, pv, coupon, 2.5);
  pv = RollBack(curve, pv, coupon, 2.0);
  pv = RollBack(curve, pv, coupon, 1.5);
  pv = RollBack(curve, pv, coupon, 1.0);
  pv = RollBack(curve, pv, coupon, 0.5);

  double* row = greeks + b * (1 + ad::kInputs + ad::kPairs);
  row[0] = pv.v;
#pragma unroll
  for (int i = 0; i < ad::kInputs; ++i) row[1 + i] = pv.d[i];
#pragma unroll
  for (int k = 0; k < ad::kPairs; ++k) row[1 + ad::kInputs + k] = pv.h[k];
}
