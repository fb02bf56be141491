#pragma once
#include <type_traits>

namespace meta {

template <class... Ts> struct list {
    static constexpr int size = sizeof...(Ts);
};

template <class A, class B> struct join;
template <class... As, class... Bs> struct join<list<As...>, list<Bs...>> {
    using type = list<As..., Bs...>;
};

template <class T, class L> struct contains;
template <class T, class... Ts> struct contains<T, list<Ts...>> : std::bool_constant<(std::is_same_v<T, Ts> || ...)> {};

template <class L> struct total_bits;
template <class... Ts> struct total_bits<list<Ts...>> : std::integral_constant<int, (0 + ... + Ts::bits)> {};

template <class T, class L> struct offset_of;
template <class T, class... Ts> struct offset_of<T, list<T, Ts...>> : std::integral_constant<int, 0> {};
template <class T, class H, class... Ts>
struct offset_of<T, list<H, Ts...>> : std::integral_constant<int, H::bits + offset_of<T, list<Ts...>>::value> {};

// Keeps one copy of each type.
template <class Todo, class Seen = list<>> struct distinct {
    using type = Seen;
};
template <class H, class... Ts, class... Seen> struct distinct<list<H, Ts...>, list<Seen...>> {
    using type = std::conditional_t<contains<H, list<Seen...>>::value,
                                    typename distinct<list<Ts...>, list<Seen...>>::type,
                                    typename distinct<list<Ts...>, list<Seen..., H>>::type>;
};

}  // namespace meta
