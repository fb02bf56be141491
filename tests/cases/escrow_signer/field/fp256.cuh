#ifndef FIELD_FP256_CUH
#define FIELD_FP256_CUH
#include <stdint.h>

#define LIMBS 8
#define FP_INLINE __device__ __forceinline__

struct fp { uint32_t v[LIMBS]; };

__constant__ fp FP_MODULUS;
__constant__ uint32_t FP_NINV;

/* (carry, acc) = a * b + acc + carry */
FP_INLINE void mac(uint32_t &acc, uint32_t &carry, uint32_t a, uint32_t b)
{
    asm("{\n\t.reg .u32 hi;\n\t"
        "mad.lo.cc.u32 %0, %2, %3, %0;\n\t"
        "madc.hi.u32 hi, %2, %3, 0;\n\t"
        "add.cc.u32 %0, %0, %1;\n\t"
        "addc.u32 %1, hi, 0;\n\t}"
        : "+r"(acc), "+r"(carry) : "r"(a), "r"(b));
}

/* Montgomery product, lazily reduced: the modulus has two spare bits. */
FP_INLINE fp fp_mul(const fp &a, const fp &b)
{
    fp t = {};
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
        uint32_t top = 0, carry = 0;
#pragma unroll
        for (int j = 0; j < LIMBS; j++) mac(t.v[j], top, a.v[j], b.v[i]);
        uint32_t q = t.v[0] * FP_NINV;
#pragma unroll
        for (int j = 0; j < LIMBS; j++) mac(t.v[j], carry, q, FP_MODULUS.v[j]);
#pragma unroll
        for (int j = 1; j < LIMBS; j++) t.v[j - 1] = t.v[j];
        t.v[LIMBS - 1] = top + carry;
    }
    return t;
}

#endif
