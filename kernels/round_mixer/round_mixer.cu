// Stretches a key through many rounds of add, rotate and xor.
#ifndef UNROLL
#define UNROLL 2048
#endif

constexpr int ROUNDS = 2048, FACTOR = UNROLL;

__device__ __forceinline__ unsigned rotate(unsigned x, int n) { return __funnelshift_l(x, x, n); }

__global__ void stretch(unsigned *keys, int passes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned a = keys[i], b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
#pragma unroll FACTOR
        for (int round = 0; round < ROUNDS; ++round) {
            a = rotate(a + b, 7) ^ round;
            c = rotate(c + d, 9) ^ round;
            b = rotate(b ^ c, 13) + a;
            d = rotate(d ^ a, 18) + c;
        }
    }
    keys[i] = a ^ b ^ c ^ d;
}
