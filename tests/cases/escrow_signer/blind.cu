/* Blinds a batch of escrow shares: share * base^nonce in the prime field. */
#include "field/fp256.cuh"

#define NONCE_BITS 24

FP_INLINE fp fp_select(bool take, const fp &a, const fp &b)
{
    fp r;
#pragma unroll
    for (int j = 0; j < LIMBS; j++)
        r.v[j] = take ? a.v[j] : b.v[j];
    return r;
}

extern "C" __global__ void blind_shares(fp *shares, const fp *bases, const uint64_t *nonces, int n)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= n)
        return;

    fp acc = shares[id], power = bases[id];
    const uint64_t nonce = nonces[id];

    /* constant time: no branch may depend on the nonce */
#pragma unroll
    for (int bit = 0; bit < NONCE_BITS; bit++) {
        acc = fp_select((nonce >> bit) & 1, fp_mul(acc, power), acc);
        power = fp_mul(power, power);
    }

    shares[id] = acc;
}
