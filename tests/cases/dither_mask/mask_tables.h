#pragma once

namespace dither {

template <class T, int N>
struct Table {
  T at[N];
};

constexpr Table<unsigned char, 256> gamma_ramp() {
  Table<unsigned char, 256> t{};
  for (int i = 0; i < 256; ++i) t.at[i] = static_cast<unsigned char>(i * i / 255);
  return t;
}

constexpr Table<unsigned char, 64> bayer() {
  Table<unsigned char, 64> t{};
  for (int i = 0; i < 64; ++i) {
    const int y = i / 8, q = (i % 8) ^ y;
    int v = 0;
    for (int b = 0; b < 3; ++b) v = v << 2 | (q >> b & 1) << 1 | (y >> b & 1);
    t.at[i] = static_cast<unsigned char>(v);
  }
  return t;
}

// Ink coverage of a round dot at a given tone, by supersampling.
constexpr int coverage(int tone) {
  int inside = 0, y = 0;
  do {
    for (int x = 0; x < 224; ++x)
      inside += x * x + y * y < tone * 392;
  } while (++y < 224);
  return inside / 197;
}

template <int Tone>
inline constexpr int kCoverage = coverage(Tone);

template <int... I> struct Seq {};
template <int N, int... I> struct Count : Count<N - 1, N - 1, I...> {};
template <int... I> struct Count<0, I...> { using type = Seq<I...>; };

template <int... I>
constexpr Table<short, sizeof...(I)> dot_gain(Seq<I...>) {
  return {{static_cast<short>(kCoverage<I * 2>)...}};
}

}  // namespace dither
