#pragma once
#include <cstdint>
#include <utility>

namespace rip {

template <int N> struct Table {
    std::uint16_t value[N];
};

// Builds a table from a rule with a static member `at(index)`.
template <class Rule, int I> inline constexpr std::uint16_t entry = Rule::at(I);

template <class Rule, int... I> constexpr Table<sizeof...(I)> tabulate(std::integer_sequence<int, I...>)
{
    return {{entry<Rule, I>...}};
}

template <class Rule> constexpr auto make_table() { return tabulate<Rule>(std::make_integer_sequence<int, Rule::size>{}); }

// Dispersed-dot thresholds.
template <int Bits> struct Bayer {
    static constexpr int size = 1 << (2 * Bits);
    static constexpr std::uint16_t at(int index)
    {
        int x = index & ((1 << Bits) - 1), y = index >> Bits, level = 0;
        for (int b = 0; b < Bits; ++b)
            level = level << 2 | (((x ^ y) >> b & 1) << 1) | (y >> b & 1);
        return std::uint16_t(level * 65535LL / size);
    }
};

// Press compensation: the inverse of a parabolic dot gain, given in per cent at mid tone.
template <int Gain> struct DotGain {
    static constexpr int size = 256;
    static constexpr std::uint16_t at(int index)
    {
        double low = 0, high = 1;
        for (int step = 0; step < 16; ++step) {
            double mid = (low + high) / 2;
            (mid + 0.04 * Gain * mid * (1 - mid) < index / 255.0 ? low : high) = mid;
        }
        return std::uint16_t(low * 65535);
    }
};

// Euclidean spot function on a cell of Side x Side pixels.
template <int Side> constexpr int spot(int index)
{
    int x = 2 * (index % Side) + 1 - Side, y = 2 * (index / Side) + 1 - Side;
    x = x < 0 ? -x : x;
    y = y < 0 ? -y : y;
    return x + y <= Side ? x * x + y * y : Side * Side * 2 - (Side - x) * (Side - x) - (Side - y) * (Side - y);
}

// Clustered-dot thresholds: pixels turn on in the order of the spot function.
template <int Side> struct Clustered {
    static constexpr int size = Side * Side;
    static constexpr std::uint16_t at(int index)
    {
        int rank = 0;
        for (int other = 0; other < size; ++other)
            rank += spot<Side>(other) < spot<Side>(index) || (spot<Side>(other) == spot<Side>(index) && other < index);
        return std::uint16_t(rank * 65535LL / size);
    }
};

}  // namespace rip
