// Properties of cyclic block codes, worked out by the compiler.
#pragma once

namespace fec {

__host__ __device__ constexpr unsigned syndrome(unsigned word, unsigned poly, int checks) {
  for (int bit = 31; bit >= checks; --bit)
    if (word >> bit & 1) word ^= poly << (bit - checks);
  return word;
}

constexpr unsigned low_bits(int n) {
  unsigned mask = 0;
  for (int i = 0; i < n; ++i) mask |= 1u << i;
  return mask;
}

// An immutable set of syndromes.
template <int Checks>
struct Cosets {
  bool seen[1 << Checks] = {};
  int count = 0;

  constexpr Cosets with(unsigned s) const {
    Cosets next = *this;
    next.count += !next.seen[s];
    next.seen[s] = true;
    return next;
  }
};

// How many patterns of three flipped bits the code can tell apart.
template <int Checks>
constexpr int distinct_triples(unsigned poly, int length) {
  unsigned column[32] = {};
  for (int i = 0; i < length; ++i) column[i] = syndrome(1u << i, poly, Checks);
  Cosets<Checks> cosets;
  for (int a = 0; a < length; ++a)
    for (int b = 0; b < a; ++b)
      for (int c = 0; c < b; ++c)
        cosets = cosets.with(column[a] ^ column[b] ^ column[c]);
  return cosets.count;
}

}  // namespace fec
