// A toy delay function: repeated 256-bit squaring with a fold, one chain per thread.
#include <stdint.h>

#include "arith/chain.cuh"

__device__ __forceinline__ uint32_t lane_id()
{
	uint32_t id;
	asm("mov.u32 %0, %%laneid;" : "=r"(id));
	return id;
}

extern "C" __global__ void vdf_seed(uint32_t *state, uint32_t nonce)
{
	uint32_t *x = state + 8 * (blockIdx.x * blockDim.x + threadIdx.x);
#pragma unroll
	for (int i = 0; i < 8; i++)
		x[i] = __byte_perm(x[i] ^ nonce, lane_id(), 0x4123);
}

extern "C" __global__ void vdf_advance(uint32_t *state, int epochs)
{
	uint32_t *mine = state + 8 * (blockIdx.x * blockDim.x + threadIdx.x);
	uint32_t x[8];
#pragma unroll
	for (int i = 0; i < 8; i++)
		x[i] = mine[i];

	for (int e = 0; e < epochs; e++) {
		add_counter(x, e);
		square_epoch(x);
	}

#pragma unroll
	for (int i = 0; i < 8; i++)
		mine[i] = x[i];
}
