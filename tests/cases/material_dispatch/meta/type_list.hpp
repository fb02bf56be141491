// Small type-list toolkit.
#pragma once

namespace meta {

template <class... Ts> struct list {
    static constexpr int size = sizeof...(Ts);
};

template <class A, class B> struct concat;
template <class... As, class... Bs> struct concat<list<As...>, list<Bs...>> {
    using type = list<As..., Bs...>;
};

template <bool C, class A, class B> struct pick { using type = A; };
template <class A, class B> struct pick<false, A, B> { using type = B; };

template <class L> struct totals;
template <class... Ts> struct totals<list<Ts...>> {
    static constexpr int cost = (0 + ... + Ts::cost);
    static constexpr int merit = (0 + ... + Ts::merit);
};

// The sublist with the most merit among those that cost no more than Budget.
template <int Budget, class Rest, class Kept = list<>> struct best_sublist {
    using type = typename pick<totals<Kept>::cost <= Budget, Kept, list<>>::type;
};

template <int Budget, class Head, class... Tail, class Kept>
struct best_sublist<Budget, list<Head, Tail...>, Kept> {
    using without = typename best_sublist<Budget, list<Tail...>, Kept>::type;
    using with = typename best_sublist<Budget, list<Tail...>, typename concat<Kept, list<Head>>::type>::type;
    using type = typename pick<(totals<with>::merit > totals<without>::merit), with, without>::type;
};

}  // namespace meta
