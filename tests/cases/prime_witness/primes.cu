/* Strong probable-prime test for candidate hash table sizes below 2^32. */

typedef unsigned long long u64;

static __device__ u64 power_mod(u64 base, unsigned e, u64 n)
{
	u64 r = 1;
	int bit;

	for (bit = 0; bit < 32; bit++) {
		r = r * (e >> bit & 1 ? base : 1) % n;
		base = base * base % n;
	}
	return r;
}

static __device__ int passes(u64 witness, u64 n)
{
	int twos = __ffsll(n - 1) - 1;
	u64 x = power_mod(witness, (n - 1) >> twos, n);
	int ok = x == 1 || x == n - 1 || witness == n;

	while (--twos > 0) {
		x = x * x % n;
		ok |= x == n - 1;
	}
	return ok;
}

extern "C" __global__ void count_flags(const int *flags, int *counts)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;

#pragma unroll
	for (int k = 0; k < 64; k++)
		sum += flags[64 * i + k];
	counts[i] = sum;
}

extern "C" __global__ void test_candidates(int *flags, u64 first)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	u64 n = (first + 2 * i) | 1;
	int prime = passes(2, n) & passes(3, n) & passes(5, n) & passes(7, n) &
		    passes(11, n) & passes(13, n) & passes(17, n) & passes(19, n) &
		    passes(23, n) & passes(29, n) & passes(31, n) & passes(37, n);

	flags[i] = prime;
}
