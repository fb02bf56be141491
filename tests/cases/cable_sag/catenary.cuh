#pragma once

namespace line {

struct Bracket {
  float lo, hi;
  __device__ float mid() const { return 0.5f * (lo + hi); }
  __device__ Bracket lower() const { return {lo, mid()}; }
  __device__ Bracket upper() const { return {mid(), hi}; }
};

// Arc length by interval halving; stops early where the chord is good enough.
template <int Depth, class Curve>
__device__ __forceinline__ float arc_length(const Curve& y, Bracket b, float ylo, float yhi, float tol) {
  const float chord = hypotf(b.hi - b.lo, yhi - ylo);
  if constexpr (Depth == 0) {
    return chord;
  } else {
    const float ymid = y(b.mid());
    if (fabsf(ymid - 0.5f * (ylo + yhi)) < tol) return chord;
    return arc_length<Depth - 1>(y, b.lower(), ylo, ymid, tol) +
           arc_length<Depth - 1>(y, b.upper(), ymid, yhi, tol);
  }
}

}  // namespace line
