// Checks secret shares against a public circuit over a prime field chosen at run time.
#include <cstdint>

namespace mpc {

using word = std::uint32_t;
constexpr int wires = 12;

#include "generated/blinding.inc"
#include "generated/circuit.inc"

__global__ void reduce_shares(word *shares, word p)
{
    word *mine = shares + wires * (blockIdx.x * blockDim.x + threadIdx.x);
#pragma unroll
    for (int i = 0; i < wires; ++i)
        mine[i] %= p;
}

__global__ void verify(const word *shares, word *digest, word p)
{
    const int party = blockIdx.x * blockDim.x + threadIdx.x;
    word w[wires];
#pragma unroll
    for (int i = 0; i < wires; ++i)
        w[i] = shares[party * wires + i];

    blind(w);
    evaluate(w, p);

    word folded = 0;
#pragma unroll
    for (int i = 0; i < wires; ++i)
        folded = folded * 31 + w[i];
    digest[party] = folded;
}

}  // namespace mpc
