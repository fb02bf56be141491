#pragma once
#include <cuda/std/tuple>
#include <cuda/std/type_traits>

namespace soa {

template <class... Fields> struct field_list {};

template <class Field> struct column {
    typename Field::type *data;
};

template <class... Fields> constexpr auto distinct(cuda::std::tuple<Fields...> seen, field_list<>)
{
    return seen;
}

template <class... Seen, class Next, class... Rest> constexpr auto distinct(cuda::std::tuple<Seen...> seen, field_list<Next, Rest...>)
{
    if constexpr ((cuda::std::is_same_v<Seen, Next> || ...))
        return distinct(seen, field_list<Rest...>{});
    else
        return distinct(cuda::std::tuple_cat(seen, cuda::std::tuple<Next>{}), field_list<Rest...>{});
}

template <class Fields> struct table;

template <class... Fields> struct table<cuda::std::tuple<Fields...>> : column<Fields>... {
    int rows;

    template <class Field> __device__ auto &at(int row) const { return static_cast<const column<Field> &>(*this).data[row]; }
};

// A table with one column for each field that is named, however often.
template <class... Fields> using table_of = table<decltype(distinct(cuda::std::tuple<>{}, field_list<Fields...>{}))>;

}
