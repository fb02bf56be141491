#pragma once
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/utility>

namespace vlasov {

// Time, three of space and three of velocity.
constexpr size_t RANK = 7;
using cell = cuda::std::array<int, RANK>;
using distribution = cuda::std::mdspan<const float, cuda::std::extents<int, 8, 14, 20, 16, 32, 28, 12>>;

template <bool Whole> __device__ auto slice(int index)
{
    if constexpr (Whole)
        return cuda::std::full_extent;
    else
        return index;
}

template <size_t A, size_t B, size_t... Axes> __device__ float mixed(distribution f, const cell &c, cuda::std::index_sequence<Axes...>)
{
    auto plane = cuda::std::submdspan(f, slice<Axes == A || Axes == B>(c[Axes])...);
    int i = c[A], j = c[B];
    return 0.25f * (plane(i + 1, j + 1) - plane(i + 1, j - 1) - plane(i - 1, j + 1) + plane(i - 1, j - 1));
}

template <size_t A, size_t B> __device__ float upper(distribution f, const cell &c)
{
    if constexpr (A < B)
        return mixed<A, B>(f, c, cuda::std::make_index_sequence<RANK>{});
    else
        return 0.0f;
}

template <size_t... Pairs> __device__ void all_mixed(distribution f, const cell &c, float *out, cuda::std::index_sequence<Pairs...>)
{
    ((out[Pairs] = upper<Pairs / RANK, Pairs % RANK>(f, c)), ...);
}

}
