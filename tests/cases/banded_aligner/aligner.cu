/* Banded Smith-Waterman with affine gaps: one read of 128 bases per thread. */
#include "util/repeat.h"

#define READ_LEN   128
#define BAND       8
#define GAP_OPEN   6
#define GAP_EXTEND 1

#define CELL(k) {                                              \
        int diag = H[k] + (base == window[k] ? 2 : -4);        \
        E[k] = max(E[(k) + 1] - GAP_EXTEND, H[(k) + 1] - GAP_OPEN); \
        H[k] = max(max(diag, 0), max(E[k], F));                \
        F = max(F - GAP_EXTEND, H[k] - GAP_OPEN);              \
        best = max(best, H[k]);                                \
    }

#define ROW(r) {                                               \
        const unsigned char *window = ref + (r);               \
        int base = read[r], F = 0;                             \
        REPEAT8(CELL, 0)                                       \
    }

#define PACK(k) word |= (bases[8 * t + (k)] >> 1 & 3u) << 2 * (k);

__global__ void pack_bases(const unsigned char *bases, unsigned short *packed)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned word = 0;
    REPEAT8(PACK, 0)
    packed[t] = word;
}

__global__ void extend_seeds(const unsigned char *reads, const unsigned char *genome, const int *seeds, int *scores)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned char *read = reads + t * READ_LEN, *ref = genome + seeds[t];
    int H[BAND + 1], E[BAND + 1], best = 0;

#pragma unroll
    for (int k = 0; k <= BAND; k++)
        H[k] = E[k] = 0;

    SWEEP128(ROW, 0)

    scores[t] = best;
}
