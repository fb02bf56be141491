#pragma once

namespace xs
{
template<class T, int N>
struct Array
{
    T data[N];
    __device__ T const& operator[](int i) const { return data[i]; }
};

template<int G>
struct GroupConstants
{
    Array<float, G> absorption;
    Array<float, G> fission;
    Array<Array<float, G>, G> scatter;
};

struct Geometry
{
    float volume, density, temperature;
};

template<int G>
struct LibraryTraits
{
    static constexpr int groups = G;
    using value_type = GroupConstants<G>;
    using result_type = value_type;
};

using Library = LibraryTraits<33>;
}  // namespace xs
