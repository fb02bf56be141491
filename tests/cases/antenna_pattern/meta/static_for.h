#pragma once

#include <type_traits>
#include <utility>

namespace meta {

template <class Body, int... Is>
__device__ __forceinline__ void for_each_index(Body&& body, std::integer_sequence<int, Is...>) {
    (body(std::integral_constant<int, Is>{}), ...);
}

template <int Count, class Body>
__device__ __forceinline__ void static_for(Body&& body) {
    for_each_index(body, std::make_integer_sequence<int, Count>{});
}

} // namespace meta
