#pragma once

#define REACHES 400
#define LAGS 24

// The unit hydrograph: what the last days' runoff sends to the channel today.
__device__ inline double convolve(const double *runoff, const double *ordinates)
{
    double flow = 0;
    #pragma unroll
    for (int lag = 0; lag < LAGS; lag++)
        flow += runoff[lag] * ordinates[lag];
    return flow;
}

// Passes a flow down the main stem, where each reach holds some of it back.
__device__ inline float route(float flow, const float *length, float roughness)
{
    #pragma unroll
    for (int reach = 0; reach < REACHES; reach++) {
        float celerity = __fdividef(cbrtf(flow), roughness);
        flow *= __fdividef(celerity, celerity + length[reach]);
    }
    return flow;
}
