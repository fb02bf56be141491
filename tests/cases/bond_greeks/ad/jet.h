// Forward-mode differentiation: a value with its gradient and its packed Hessian.
#ifndef AD_JET_H
#define AD_JET_H

namespace ad {

constexpr int kInputs = 4;
constexpr int kPairs = kInputs * (kInputs + 1) / 2;

struct Jet {
  double v, d[kInputs], h[kPairs];

  __device__ Jet(double value = 0.0) : v(value), d{}, h{} {}

  __device__ static Jet Input(double value, int which) {
    Jet j(value);
    j.d[which] = 1.0;
    return j;
  }
};

__device__ __forceinline__ Jet operator+(const Jet& a, double b) {
  Jet r = a;
  r.v += b;
  return r;
}

__device__ __forceinline__ Jet operator+(const Jet& a, const Jet& b) {
  Jet r(a.v + b.v);
#pragma unroll
  for (int i = 0; i < kInputs; ++i) r.d[i] = a.d[i] + b.d[i];
#pragma unroll
  for (int k = 0; k < kPairs; ++k) r.h[k] = a.h[k] + b.h[k];
  return r;
}

__device__ __forceinline__ Jet operator*(double a, const Jet& b) {
  Jet r(a * b.v);
#pragma unroll
  for (int i = 0; i < kInputs; ++i) r.d[i] = a * b.d[i];
#pragma unroll
  for (int k = 0; k < kPairs; ++k) r.h[k] = a * b.h[k];
  return r;
}

__device__ __forceinline__ Jet operator/(const Jet& a, const Jet& b) {
  Jet q(a.v / b.v);
#pragma unroll
  for (int i = 0; i < kInputs; ++i) q.d[i] = (a.d[i] - q.v * b.d[i]) / b.v;
#pragma unroll
  for (int k = 0; k < kPairs; ++k) {
    const int i = (k >= 1) + (k >= 3) + (k >= 6), j = k - i * (i + 1) / 2;
    q.h[k] = (a.h[k] - q.d[i] * b.d[j] - q.d[j] * b.d[i] - q.v * b.h[k]) / b.v;
  }
  return q;
}

}  // namespace ad

#endif  // AD_JET_H
