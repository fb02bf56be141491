#pragma once

namespace ad {

template <int N>
struct Dual {
  double v;
  double d[N];
};

template <int N, class F>
__device__ inline Dual<N> make(double v, F partial) {
  Dual<N> r;
  r.v = v;
  for (int i = 0; i < N; ++i) r.d[i] = partial(i);
  return r;
}

template <int N> __device__ inline Dual<N> seed(double v, int k) {
  return make<N>(v, [=](int i) { return i == k ? 1.0 : 0.0; });
}
template <int N> __device__ inline Dual<N> operator+(const Dual<N>& a, const Dual<N>& b) {
  return make<N>(a.v + b.v, [&](int i) { return a.d[i] + b.d[i]; });
}
template <int N> __device__ inline Dual<N> operator*(const Dual<N>& a, const Dual<N>& b) {
  return make<N>(a.v * b.v, [&](int i) { return a.d[i] * b.v + a.v * b.d[i]; });
}
template <int N> __device__ inline Dual<N> operator*(double s, const Dual<N>& a) {
  return make<N>(s * a.v, [&](int i) { return s * a.d[i]; });
}
template <int N> __device__ inline Dual<N> operator/(const Dual<N>& a, const Dual<N>& b) {
  const double inv = 1.0 / b.v, q = a.v * inv;
  return make<N>(q, [&](int i) { return (a.d[i] - q * b.d[i]) * inv; });
}
template <int N> __device__ inline Dual<N> exp(const Dual<N>& a) {
  const double e = ::exp(a.v);
  return make<N>(e, [&](int i) { return e * a.d[i]; });
}

}  // namespace ad
