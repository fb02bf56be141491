#pragma once

template <int Qubits> struct Register {
  static constexpr int size = 1 << Qubits;
  float re[size], im[size];

  // Rotates about X on qubit Q, or about XX on Q and a lower qubit P.
  template <int Q, int P> __device__ void rotate(float c, float s) {
#pragma unroll
    for (int pair = 0; pair < size / 2; ++pair) {
      const int a = (pair >> Q << (Q + 1)) | (pair & ((1 << Q) - 1)), b = a ^ (1 << Q | 1 << P);
      const float ar = re[a], ai = im[a], br = re[b], bi = im[b];
      re[a] = c * ar + s * bi, im[a] = c * ai - s * br;
      re[b] = c * br + s * ai, im[b] = c * bi - s * ar;
    }
  }

  template <int Q = 0, int P = 0> __device__ void mix(float c, float s) {
    rotate<Q, P>(c, s);
    if constexpr (P < Q) mix<Q, P + 1>(c, s);
    else if constexpr (Q + 1 < Qubits) mix<Q + 1, 0>(c, s);
  }

  __device__ void phase(const float *cost, float gamma) {
#pragma unroll
    for (int k = 0; k < size; ++k) {
      const float c = __cosf(gamma * cost[k]), s = __sinf(gamma * cost[k]), r = re[k];
      re[k] = c * r + s * im[k], im[k] = c * im[k] - s * r;
    }
  }
};
