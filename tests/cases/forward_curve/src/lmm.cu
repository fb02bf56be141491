// A one-factor LIBOR market model: evolves a curve of forwards and values a cap on it.
#include "rates/launch_config.h"

namespace rates {

constexpr int n_forwards = 80;
constexpr float accrual = 0.25f;

RATES_STREAMING_KERNEL void antithetic(float *shocks, int half)
{
    const int i = RATES_THREAD_INDEX;
    shocks[half + i] = -shocks[i];
}

RATES_PATH_KERNEL void evolve_curve(const float *today, const float *shocks, float *cap, float vol, int steps)
{
    const int path = RATES_THREAD_INDEX;
    float fwd[n_forwards];
#pragma unroll
    for (int i = 0; i < n_forwards; ++i)
        fwd[i] = today[i];

    for (int step = 0; step < steps; ++step) {
        const float dw = 0.5f * shocks[path * steps + step];
        float drift = 0.0f;
#pragma unroll
        for (int i = 0; i < n_forwards; ++i) {
            drift += __fdividef(accrual * vol * fwd[i], 1.0f + accrual * fwd[i]);
            fwd[i] *= __expf(vol * ((drift - 0.5f * vol) * accrual + dw));
        }
    }

    float value = 0.0f;
#pragma unroll
    for (int i = n_forwards - 1; i >= 0; --i)
        value = __fdividef(value + accrual * fmaxf(fwd[i] - 0.03f, 0.0f), 1.0f + accrual * fwd[i]);
    cap[path] = value;
}

}  // namespace rates
