#pragma once
#include <cuda/std/type_traits>
#include <cuda/std/utility>

template <class F, int... I> __device__ __forceinline__ void static_for_each(F &f, cuda::std::integer_sequence<int, I...>)
{
    (f(cuda::std::integral_constant<int, I>{}), ...);
}

template <int N, class F> __device__ __forceinline__ void static_for(F f)
{
    static_for_each(f, cuda::std::make_integer_sequence<int, N>{});
}
