// The degree-12 extension of a 31-bit prime field, built as a 2-3-2 tower.
#pragma once
#include <cstdint>

namespace algebra {

class Fp {
 public:
  static constexpr uint32_t kP = 0x78000001u;
  uint32_t v;

  __device__ Fp operator+(Fp o) const { uint32_t s = v + o.v; return {min(s, s - kP)}; }
  __device__ Fp operator-(Fp o) const { uint32_t s = v - o.v; return {min(s, s + kP)}; }
  __device__ Fp operator*(Fp o) const {
    uint64_t t = uint64_t(v) * o.v;
    uint32_t s = uint32_t(t >> 32) - __umulhi(uint32_t(t) * 0x88000001u, kP);
    return {min(s, s + kP)};
  }
};

class Fp2 {
 public:
  Fp a, b;

  __device__ Fp2 operator+(Fp2 o) const { return {a + o.a, b + o.b}; }
  __device__ Fp2 operator-(Fp2 o) const { return {a - o.a, b - o.b}; }
  __device__ Fp2 Twist() const { return {a - b * Fp{11}, a + b}; }
  __device__ Fp2 Times(Fp2 o) const {
    Fp lo = a * o.a, hi = b * o.b;
    return {lo - hi * Fp{11}, (a + b) * (o.a + o.b) - lo - hi};
  }
};

class Fp6 {
 public:
  Fp2 a, b, c;

  __device__ Fp6 operator+(const Fp6& o) const { return {a + o.a, b + o.b, c + o.c}; }
  __device__ Fp6 operator-(const Fp6& o) const { return {a - o.a, b - o.b, c - o.c}; }
  __device__ Fp6 Shift() const { return {c.Twist(), a, b}; }
  __device__ Fp6 Times(const Fp6& o) const {
    return {a.Times(o.a) + (b.Times(o.c) + c.Times(o.b)).Twist(),
            a.Times(o.b) + b.Times(o.a) + c.Times(o.c).Twist(),
            a.Times(o.c) + b.Times(o.b) + c.Times(o.a)};
  }
};

class Fp12 {
 public:
  Fp6 a, b;

  __device__ Fp12 operator+(const Fp12& o) const { return {a + o.a, b + o.b}; }
  __device__ Fp12 Times(const Fp12& o) const {
    Fp6 lo = a.Times(o.a), hi = b.Times(o.b);
    return {lo + hi.Shift(), (a + b).Times(o.a + o.b) - lo - hi};
  }

  __device__ Fp12 Seventh() const {
    Fp12 square = Times(*this);
    Fp12 cube = square.Times(*this);
    return square.Times(square).Times(cube);
  }
};

}  // namespace algebra
