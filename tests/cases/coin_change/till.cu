#include "tables.hpp"
#include <utility>

namespace till {

template <int Amount>
inline constexpr unsigned kWays = ways(Amount, 8);

template <int... Amount>
constexpr Table<unsigned, sizeof...(Amount)> ways_table(std::integer_sequence<int, Amount...>) {
  return {{kWays<Amount>...}};
}

constexpr int kMaxChange = 240;

__constant__ Table<unsigned, 500> fewest_coins = tabulate<500>(fewest);
__constant__ Table<unsigned, kMaxChange> payouts = ways_table(std::make_integer_sequence<int, kMaxChange>{});

__global__ void coins_needed(const int* change, unsigned* total, int n) {
  unsigned sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += fewest_coins[change[i] % 500];
#pragma unroll
  for (int d = 16; d; d >>= 1) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void payout_entropy(const int* change, float* bits, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bits[i] = log2f(float(payouts[min(change[i], kMaxChange - 1)]));
}

}  // namespace till
