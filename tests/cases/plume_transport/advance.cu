#include <variant>

#include "schemes.cuh"

namespace plume {

using limiter = std::variant<minmod, van_leer, albada, koren, superbee, ospre, charm>;
using boundary = std::variant<periodic, mirrored, open_air>;
using chemistry = std::variant<inert, decay, saturating, fractional, photolysis>;

template <class Limiter, class Boundary, class Chemistry> __global__ void sweep(column air, Limiter limit, Boundary edge, Chemistry react)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= air.cells)
        return;
    auto at = [&](int k) { return air.now[edge(k, air.cells) * air.stride + blockIdx.y]; };
    auto face = [&](int k) {
        double rise = at(k + 1) - at(k);
        return at(k) + 0.5 * (1 - air.courant) * limit((at(k) - at(k - 1)) / (rise + 1e-30)) * rise;
    };
    double c = at(i) - air.courant * (face(i) - face(i - 1));
    double halfway = c + 0.5 * air.dt * react(c);
    air.next[i * air.stride + blockIdx.y] = c + air.dt * react(halfway);
}

void advance(column air, const limiter &l, const boundary &b, const chemistry &c, cudaStream_t stream)
{
    dim3 grid((air.cells + 127) / 128, air.stride);
    std::visit([&](auto limit, auto edge, auto react) {
        sweep<<<grid, 128, 0, stream>>>(air, limit, edge, react);
    }, l, b, c);
}

}
