#pragma once
#include <type_traits>
#include <utility>

namespace meta {

template <class... Ts> struct list { static constexpr int size = sizeof...(Ts); };

template <class T, class L> struct cons;
template <class T, class... Ts> struct cons<T, list<Ts...>> { using type = list<T, Ts...>; };

template <class L> struct weight;
template <class... Ts> struct weight<list<Ts...>> { static constexpr int value = (0 + ... + Ts::bytes); };

// ---------------------------------------------------------------------------
// Keeps the first occurrence of every type.
// ---------------------------------------------------------------------------

template <class T, class L> struct without { using type = list<>; };
template <class T, class H, class... Ts> struct without<T, list<H, Ts...>> {
  using rest = typename without<T, list<Ts...>>::type;
  using type = std::conditional_t<std::is_same<T, H>::value, rest, typename cons<H, rest>::type>;
};
template <class L> struct unique { using type = list<>; };
template <class H, class... Ts> struct unique<list<H, Ts...>> {
  using type = typename cons<H, typename unique<typename without<H, list<Ts...>>::type>::type>::type;
};

}  // namespace meta
