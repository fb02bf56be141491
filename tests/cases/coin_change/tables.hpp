#pragma once

namespace till {

template <typename T, int N>
struct Table {
  T at[N];
  constexpr __host__ __device__ const T& operator[](int i) const { return at[i]; }
};

constexpr int kCoins[] = {1, 2, 5, 10, 20, 50, 100, 200};

// Number of ways to pay `amount` with the first `kinds` coins.
constexpr unsigned ways(int amount, int kinds) {
  if (amount == 0 || kinds == 1) return 1;
  unsigned total = 0;
  for (int rest = amount; rest >= 0; rest -= kCoins[kinds - 1])
    total += ways(rest, kinds - 1);
  return total;
}

constexpr unsigned fewest(int amount) {
  unsigned count = 0;
  for (int k = 7; k >= 0; --k) {
    count += amount / kCoins[k];
    amount %= kCoins[k];
  }
  return count;
}

template <int N, class F>
constexpr Table<unsigned, N> tabulate(F f) {
  Table<unsigned, N> t{};
  for (int i = 0; i < N; ++i) t.at[i] = f(i);
  return t;
}

}  // namespace till
