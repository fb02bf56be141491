#pragma once

namespace plume {

struct column {
    const double *now;
    double *next;
    double courant, dt;
    int cells, stride;
};

struct minmod { __device__ double operator()(double r) const { return fmax(0.0, fmin(1.0, r)); } };
struct van_leer { __device__ double operator()(double r) const { return (r + fabs(r)) / (1 + fabs(r)); } };
struct albada { __device__ double operator()(double r) const { return r > 0 ? (r * r + r) / (r * r + 1) : 0; } };
struct koren { __device__ double operator()(double r) const { return fmax(0.0, fmin(fmin(2 * r, (1 + 2 * r) / 3), 2.0)); } };
struct superbee { __device__ double operator()(double r) const { return fmax(0.0, fmax(fmin(2 * r, 1.0), fmin(r, 2.0))); } };
struct ospre { __device__ double operator()(double r) const { return 1.5 * (r * r + r) / (r * r + r + 1); } };
struct charm { __device__ double operator()(double r) const { return r > 0 ? r * (3 * r + 1) / ((r + 1) * (r + 1)) : 0; } };

struct periodic { __device__ int operator()(int k, int n) const { return (k + n) % n; } };
struct mirrored { __device__ int operator()(int k, int n) const { return k < 0 ? -1 - k : k >= n ? 2 * n - 1 - k : k; } };
struct open_air { __device__ int operator()(int k, int n) const { return min(max(k, 0), n - 1); } };

struct inert { __device__ double operator()(double) const { return 0; } };
struct decay { double life; __device__ double operator()(double c) const { return -c / life; } };
struct saturating { double top, knee; __device__ double operator()(double c) const { return -top * c / (knee + c); } };
struct fractional { double rate, order; __device__ double operator()(double c) const { return -rate * pow(c, order); } };
struct photolysis { double sun, depth; __device__ double operator()(double c) const { return -sun * c * exp(-depth * c); } };

}
