#include <thrust/random/linear_congruential_engine.h>
#include <thrust/random/normal_distribution.h>

#include "contract.h"

template <int Fixings, class Engine> __device__ double average_price(const contract &c, Engine &rng)
{
    thrust::random::normal_distribution<double> shock(0.0, 1.0);
    double spot = c.spot, sum = 0;
#pragma unroll
    for (int day = 0; day < Fixings; ++day) {
        spot *= exp(c.drift + c.volatility * shock(rng));
        sum += spot;
    }
    return sum / Fixings;
}

__global__ void price_paths(contract c, unsigned seed, double *payoff)
{
    unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
    thrust::minstd_rand rng(seed);
    rng.discard(static_cast<unsigned long long>(path) * kFixings);

    double value = fmax(average_price<kFixings>(c, rng) - c.strike, 0.0);

#pragma unroll
    for (int lane = 16; lane > 0; lane /= 2)
        value += __shfl_down_sync(~0u, value, lane);
    if (threadIdx.x % 32 == 0)
        atomicAdd(payoff, value);
}
