// Test particles around the Sun and two planets held fixed over one step.
#include "compose.hpp"

struct Vec { double x, y, z; };
struct Comet { Vec r, v; };

__device__ inline Vec madd(Vec a, double k, Vec b) { return {a.x + k * b.x, a.y + k * b.y, a.z + k * b.z}; }
__device__ inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ inline Vec pull(Vec sum, Vec r, Vec body, double gm) {
    const Vec d = madd(body, -1, r);
    const double d2 = dot(d, d);
    return madd(sum, gm / (d2 * sqrt(d2)), d);
}

struct Leapfrog {
    Vec jupiter, saturn;

    __device__ __forceinline__ void operator()(Comet& c, double h) const {
        c.r = madd(c.r, h / 2, c.v);
        Vec a = pull(Vec{}, c.r, Vec{}, 2.959122e-4);
        a = pull(a, c.r, jupiter, 2.825346e-7);
        a = pull(a, c.r, saturn, 8.459715e-8);
        c.v = madd(c.v, h, a);
        c.r = madd(c.r, h / 2, c.v);
    }
};

__global__ void preview(Comet* comets, Leapfrog base, double h) {
    const auto fourth = symplectic::raise(base, 1.3512071919596578);
    fourth(comets[blockIdx.x * blockDim.x + threadIdx.x], h);
}

__global__ void propagate(Comet* comets, Leapfrog base, double h, int steps) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const auto fourth = symplectic::raise(base, 1.3512071919596578);
    const auto sixth = symplectic::raise(fourth, 1.1746717580893635);
    const auto eighth = symplectic::raise(sixth, 1.1161829393253857);
    const auto tenth = symplectic::raise(eighth, 1.0870271062991708);

    Comet c = comets[i];
    for (int n = 0; n < steps; ++n)
        tenth(c, h);
    comets[i] = c;
}
