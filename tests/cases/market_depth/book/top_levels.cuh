#pragma once

#include <cstdint>

namespace book {

enum class Side { Bid, Ask };

template <Side S, typename Price>
__device__ __forceinline__ bool better(Price a, Price b) {
  return S == Side::Bid ? a > b : a < b;
}

// Ladder of price levels that stays in registers; slot 0 is the touch.
template <typename Price, int Depth, Side S>
struct Ladder {
  Price price[Depth];

  __device__ __forceinline__ void load(const Price* quotes, int stride) {
#pragma unroll
    for (int i = 0; i < Depth; ++i) price[i] = quotes[i * stride];
  }

  // Odd-even transposition: branch free, so that a warp never diverges.
  __device__ __forceinline__ void rank() {
#pragma unroll
    for (int pass = 0; pass < Depth / 2; ++pass) {
      sweep<0>();
      sweep<1>();
    }
  }

 private:
  template <int First>
  __device__ __forceinline__ void sweep() {
#pragma unroll
    for (int i = First; i + 1 < Depth; i += 2) {
      const Price a = price[i], b = price[i + 1];
      const bool flip = better<S>(b, a);
      price[i] = flip ? b : a;
      price[i + 1] = flip ? a : b;
    }
  }
};

template <typename Price, int Depth, Side S>
__global__ void snapshot(const Price* __restrict__ quotes, Price* __restrict__ levels, int symbols) {
  const int symbol = blockIdx.x * blockDim.x + threadIdx.x;
  if (symbol >= symbols) return;

  Ladder<Price, Depth, S> ladder;
  ladder.load(quotes + symbol, symbols);
  ladder.rank();
#pragma unroll
  for (int i = 0; i < Depth; ++i) levels[i * symbols + symbol] = ladder.price[i];
}

}  // namespace book
