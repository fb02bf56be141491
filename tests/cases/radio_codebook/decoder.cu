// Scores the frames of a paging receiver by how well their errors can be repaired.
#include "fec/code.h"

constexpr unsigned kHeaderPoly = 0x1d1;
constexpr unsigned kPayloadPoly = 0x3685b;

constexpr int kHeaderTriples = fec::distinct_triples<8>(kHeaderPoly, 15);
constexpr unsigned kWordMask = fec::low_bits(31);

constexpr int kPayloadTriples = fec::distinct_triples<17>(kPayloadPoly, 31);

__global__ void score_frames(const unsigned* received, float* score) {
  const int frame = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned* rx = received + 5 * frame;
  float s = fec::syndrome(rx[0] & 0x7fff, kHeaderPoly, 8) ? kHeaderTriples / 455.0f : 1.0f;
#pragma unroll
  for (int w = 1; w <= 4; ++w)
    s += fec::syndrome(rx[w] & kWordMask, kPayloadPoly, 17) ? kPayloadTriples / 8990.0f : 1.0f;
  score[frame] = s;
}
