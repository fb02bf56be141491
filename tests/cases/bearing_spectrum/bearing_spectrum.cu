// Condition monitoring of rolling bearings: one thread follows one accelerometer.
#include "tuning.h"

struct Resonator {
    float coefficient, s1, s2;

    __device__ void Tune(float cyclesPerSample)
    {
        coefficient = 2.0f * cospif(2.0f * cyclesPerSample);
        s1 = s2 = 0.0f;
    }
    __device__ void Feed(float x)
    {
        const float s0 = x + coefficient * s1 - s2;
        s2 = s1;
        s1 = s0;
    }
    __device__ float Power() const { return s1 * s1 + s2 * s2 - coefficient * s1 * s2; }
};

DETREND_KERNEL Envelope(float *signal, int sensors, int samples)
{
    const int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= sensors) return;
    float mean = 0.0f;
#pragma unroll 8
    for (int t = 0; t < samples; ++t) {
        const float x = signal[t * sensors + sensor];
        mean += 0.01f * (x - mean);
        signal[t * sensors + sensor] = fabsf(x - mean);
    }
}

ORDERS_KERNEL TrackOrders(const float *signal, const float *shaftRate, float *power, int sensors, int samples)
{
    const int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= sensors) return;

    Resonator bank[kOrders];
#pragma unroll
    for (int k = 0; k < kOrders; ++k)
        bank[k].Tune(0.25f * (k + 1) * shaftRate[sensor]);

    for (int t = 0; t < samples; ++t) {
        const float x = signal[t * sensors + sensor];
#pragma unroll
        for (int k = 0; k < kOrders; ++k)
            bank[k].Feed(x);
    }

#pragma unroll
    for (int k = 0; k < kOrders; ++k)
        power[k * sensors + sensor] = bank[k].Power();
}

RANKING_KERNEL RankFaults(const float *power, const int *faultOf, int *likeliest, int sensors)
{
    const int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= sensors) return;
    float evidence[kFaults] = {};
    for (int k = 0; k < kOrders; ++k)
        evidence[faultOf[k]] += power[k * sensors + sensor];
    int best = 0;
    for (int f = 1; f < kFaults; ++f)
        if (evidence[f] > evidence[best]) best = f;
    likeliest[sensor] = best;
}
