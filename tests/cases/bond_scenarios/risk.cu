// Revalues a book of bonds when the rate at each one's maturity is shifted.
#include "market/snapshot.cuh"

using namespace market;

class Pricer
{
public:
    __device__ explicit Pricer(Bond bond) : m_bond(bond) {}

    __device__ float value(Snapshot market, float shift) const
    {
        const int ccy = m_bond.currency % Currencies, last = m_bond.tenor % Tenors;
        market.zeroRate[ccy][last] += shift;
        float pv = 0.0f, discount = 1.0f;
        for (int t = last % 6; t <= last; t += 6) {
            discount = __expf(-market.zeroRate[ccy][t] * t * (1.0f / 12));
            pv += m_bond.coupon * discount;
        }
        return (pv + discount) * market.spot[ccy];
    }

private:
    Bond m_bond;
};

__global__ void worstLoss(const float *ladder, float *worst)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float low = 0.0f;
#pragma unroll
    for (int s = 0; s < 8; ++s)
        low = fminf(low, ladder[8 * i + s]);
    worst[i] = low;
}

__global__ void shiftLadder(const Snapshot *today, const int *terms, float *ladder)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const Pricer pricer(Bond{terms[2 * i], terms[2 * i + 1], 0.02f});
    float *row = ladder + 8 * i;

    const float base = pricer.value(*today, 0.0f);
    row[0] = pricer.value(*today, -0.0200f) - base;
    row[1] = pricer.value(*today, -0.0100f) - base;
    row[2] = pricer.value(*today, -0.0025f) - base;
    row[3] = pricer.value(*today, 0.0025f) - base;
    row[4] = pricer.value(*today, 0.0100f) - base;
    row[5] = pricer.value(*today, 0.0200f) - base;
    row[6] = pricer.value(*today, 0.0300f) - base;

    row[7] = base;
}
