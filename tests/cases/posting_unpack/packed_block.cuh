#pragma once
#include <cstdint>

namespace postings {

constexpr int BLOCK = 32;

struct packed_list {
    const std::uint64_t *words, *firsts;
    int blocks, bits;
};

template <int Bits> __device__ __forceinline__ std::uint64_t field(const std::uint64_t *words, int index)
{
    int word = index * Bits / 64, shift = index * Bits % 64;
    std::uint64_t value = words[word] >> shift;
    if (shift + Bits > 64)
        value |= words[word + 1] << (64 - shift);
    return value & ~0ull >> (64 - Bits);
}

template <class Id, int Bits> __global__ void unpack_gaps(packed_list list, Id *ids)
{
    int block = blockIdx.x * blockDim.x + threadIdx.x;
    if (block >= list.blocks)
        return;
    const std::uint64_t *words = list.words + block * ((BLOCK * Bits + 63) / 64);
    std::uint64_t id = list.firsts[block];
#pragma unroll
    for (int k = 0; k < BLOCK; ++k) {
        id += field<Bits>(words, k);
        ids[block * BLOCK + k] = Id(id);
    }
}

}
