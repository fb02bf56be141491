#include "catenary.cuh"

struct Span { float length, tension, weight, ice, rise; };

__global__ void ice_load(Span* spans, const float* hourly, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float ice = 0.f;
#pragma unroll
  for (int h = 0; h < 24; ++h) ice = fmaxf(0.f, 0.97f * ice + hourly[h * n + i]);
  spans[i].ice = ice;
}

__global__ void jumper_length(const Span* spans, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Span s = spans[i];
  auto parabola = [&](float x) { return s.weight * x * (x - s.length) / (2.f * s.tension); };
  out[i] = line::arc_length<2>(parabola, {0.f, s.length}, 0.f, 0.f, 1e-2f);
}

__global__ void conductor_length(const Span* spans, float* out, float tol, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Span s = spans[i];
  const float a = s.tension / (s.weight + s.ice);
  auto catenary = [=](float x) { return a * coshf(x / a) + s.rise * x / s.length; };
  const line::Bracket whole{-0.5f * s.length, 0.5f * s.length};
  out[i] = line::arc_length<8>(catenary, whole, catenary(whole.lo), catenary(whole.hi), tol);
}
