// Rebuilds four lost shards of a stripe whose coding matrix differs from word to word.
#include "galois.cuh"

struct Matrix {
  Gf e[4][4];
};

// The determinant that is left without row r and column c. There are no signs in characteristic two.
#define AT(i, j) m.e[(i) + ((i) >= r)][(j) + ((j) >= c)]
__device__ inline Gf Minor(const Matrix& m, int r, int c) {
  return AT(0, 0) * (AT(1, 1) * AT(2, 2) + AT(1, 2) * AT(2, 1)) +
         AT(0, 1) * (AT(1, 0) * AT(2, 2) + AT(1, 2) * AT(2, 0)) +
         AT(0, 2) * (AT(1, 0) * AT(2, 1) + AT(1, 1) * AT(2, 0));
}
#undef AT

__global__ void Repair(const Matrix* coding, const Gf* inverse_det, const Gf* syndromes, Gf* shards,
                       uint32_t* check) {
  const int word = blockIdx.x * blockDim.x + threadIdx.x;
  const Matrix m = coding[word];
  const Gf* s = syndromes + 4 * word;
  const Gf scale = inverse_det[word];

  const Gf a = scale * (Minor(m, 0, 0) * s[0] + Minor(m, 1, 0) * s[1] + Minor(m, 2, 0) * s[2] + Minor(m, 3, 0) * s[3]);
  const Gf b = scale * (Minor(m, 0, 1) * s[0] + Minor(m, 1, 1) * s[1] + Minor(m, 2, 1) * s[2] + Minor(m, 3, 1) * s[3]);
  const Gf c = scale * (Minor(m, 0, 2) * s[0] + Minor(m, 1, 2) * s[1] + Minor(m, 2, 2) * s[2] + Minor(m, 3, 2) * s[3]);
  const Gf d = scale * (Minor(m, 0, 3) * s[0] + Minor(m, 1, 3) * s[1] + Minor(m, 2, 3) * s[2] + Minor(m, 3, 3) * s[3]);

  check[word] = Parity((a + b + c + d).bits);
  reinterpret_cast<uint4*>(shards)[word] = make_uint4(a.bits, b.bits, c.bits, d.bits);
}
