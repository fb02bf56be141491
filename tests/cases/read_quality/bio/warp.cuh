#pragma once

#define BIO_UNROLL _Pragma("unroll")

namespace bio {

template <class T, class Op>
__device__ __forceinline__ T warp_fold(T v, Op op) {
  BIO_UNROLL
  for (int offset = 16; offset > 0; offset >>= 1)
    v = op(v, __shfl_xor_sync(0xffffffffu, v, offset));
  return v;
}

template <int N>
__device__ __forceinline__ unsigned pack_bases(const unsigned char *s) {
  if constexpr (N == 0) return 0;
  else return pack_bases<N - 1>(s) << 2 | (s[N - 1] >> 1 & 3);
}

}  // namespace bio
