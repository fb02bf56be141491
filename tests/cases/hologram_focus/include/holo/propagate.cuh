#pragma once
#include "holo/compiler.h"

namespace holo {

template <class T>
struct Field {
  T re, im;
  HOLO_FN Field& operator+=(const Field& o) { re += o.re; im += o.im; return *this; }
  HOLO_FN friend Field operator*(const Field& a, const Field& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  HOLO_FN T power() const { return re * re + im * im; }
};

template <class T>
HOLO_FN Field<T> wavelet(T k, T r) {
  return {cos(k * r) / r, sin(k * r) / r};
}

// Rayleigh-Sommerfeld sum over a square patch of the modulator, per laser colour.
template <class T, int Side, int Colours>
struct Propagator {
  const Field<T>* slm;
  T pitch;
  T wavenumber[Colours];

  HOLO_FN T operator()(T x, T y, T z) const {
    Field<T> sum[Colours];
    HOLO_UNROLL
    for (auto& s : sum) s = {T(0), T(0)};

    HOLO_UNROLL_BY(1)
    for (int row = 0; row < Side; ++row) {
      const T dy = y - pitch * row;
      const T base = dy * dy + z * z;
      HOLO_UNROLL
      for (int col = 0; col < Side; ++col) {
        const T dx = x - pitch * col;
        const T r = sqrt(dx * dx + base);
        const Field<T> src = slm[row * Side + col];
        HOLO_UNROLL
        for (int c = 0; c < Colours; ++c)
          sum[c] += src * wavelet(wavenumber[c], r);
      }
    }

    T total = 0;
    HOLO_UNROLL
    for (const auto& s : sum) total += s.power();
    return total;
  }
};

}  // namespace holo
