// Checks of temperature records.
#pragma once
#include "series.cuh"

namespace temperature {

__global__ void kelvin_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.52f || obs[i] > ref[i] + 2.52f;
}

__global__ void kelvin_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 1.61f) flag[i] |= 2;
}

__global__ void kelvin_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void kelvin_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 1.06f) flag[i] |= 8;
}

__global__ void kelvin_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.22f) flag[i] |= 16;
}

__global__ void kelvin_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.70f) flag[i] |= 32;
}

__global__ void kelvin_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.13f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void kelvin_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void kelvin_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 5.17f) flag[i] |= 256;
}

__global__ void kelvin_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.93f)) flag[i] |= 512;
}

__global__ void kelvin_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.47f || obs[i] > ref[i] + 2.47f;
}

__global__ void kelvin_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.88f) flag[i] |= 2;
}

__global__ void kelvin_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void kelvin_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 6.21f) flag[i] |= 8;
}

__global__ void kelvin_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 1.85f) flag[i] |= 16;
}

__global__ void kelvin_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 0.86f) flag[i] |= 32;
}

__global__ void kelvin_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 0.76f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void kelvin_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void kelvin_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 6.61f) flag[i] |= 256;
}

__global__ void kelvin_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-6.57f)) flag[i] |= 512;
}

__global__ void dewpoint_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 3.86f || obs[i] > ref[i] + 3.86f;
}

__global__ void dewpoint_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.40f) flag[i] |= 2;
}

__global__ void dewpoint_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void dewpoint_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 72, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 72 * 0.81f) flag[i] |= 8;
}

__global__ void dewpoint_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.34f) flag[i] |= 16;
}

__global__ void dewpoint_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 4.21f) flag[i] |= 32;
}

__global__ void dewpoint_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.77f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void dewpoint_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void dewpoint_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 5.38f) flag[i] |= 256;
}

__global__ void dewpoint_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.47f)) flag[i] |= 512;
}

__global__ void dewpoint_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.48f || obs[i] > ref[i] + 2.48f;
}

__global__ void dewpoint_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 6.30f) flag[i] |= 2;
}

__global__ void dewpoint_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void dewpoint_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 6.21f) flag[i] |= 8;
}

__global__ void dewpoint_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 6.44f) flag[i] |= 16;
}

__global__ void dewpoint_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 8.70f) flag[i] |= 32;
}

__global__ void dewpoint_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 5.34f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void dewpoint_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void dewpoint_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 7.57f) flag[i] |= 256;
}

__global__ void dewpoint_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-2.77f)) flag[i] |= 512;
}

__global__ void wetbulb_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.04f || obs[i] > ref[i] + 1.04f;
}

__global__ void wetbulb_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.93f) flag[i] |= 2;
}

__global__ void wetbulb_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 9) flag[i] |= 4;
}

__global__ void wetbulb_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 1.07f) flag[i] |= 8;
}

__global__ void wetbulb_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 0.67f) flag[i] |= 16;
}

__global__ void wetbulb_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.03f) flag[i] |= 32;
}

__global__ void wetbulb_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.51f * cospif((i % 24 - 16) / 12.f);
    if (square(obs[i] - expected) > 49) flag[i] |= 64;
}

__global__ void wetbulb_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void wetbulb_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 3.71f) flag[i] |= 256;
}

__global__ void wetbulb_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.31f)) flag[i] |= 512;
}

__global__ void wetbulb_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.80f || obs[i] > ref[i] + 4.80f;
}

__global__ void wetbulb_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.13f) flag[i] |= 2;
}

__global__ void wetbulb_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void wetbulb_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 0.77f) flag[i] |= 8;
}

__global__ void wetbulb_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.76f) flag[i] |= 16;
}

__global__ void wetbulb_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.69f) flag[i] |= 32;
}

__global__ void wetbulb_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 6.36f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void wetbulb_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void wetbulb_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 8.65f) flag[i] |= 256;
}

__global__ void wetbulb_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.71f)) flag[i] |= 512;
}

__global__ void soil_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.89f || obs[i] > ref[i] + 7.89f;
}

__global__ void soil_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.97f) flag[i] |= 2;
}

__global__ void soil_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void soil_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 5.77f) flag[i] |= 8;
}

__global__ void soil_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.81f) flag[i] |= 16;
}

__global__ void soil_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.89f) flag[i] |= 32;
}

__global__ void soil_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.52f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void soil_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void soil_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 4.93f) flag[i] |= 256;
}

__global__ void soil_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.38f)) flag[i] |= 512;
}

__global__ void soil_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.03f || obs[i] > ref[i] + 4.03f;
}

__global__ void soil_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.18f) flag[i] |= 2;
}

__global__ void soil_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void soil_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 1.63f) flag[i] |= 8;
}

__global__ void soil_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 5.83f) flag[i] |= 16;
}

__global__ void soil_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 5) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.50f) flag[i] |= 32;
}

__global__ void soil_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 5.68f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void soil_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void soil_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 5.51f) flag[i] |= 256;
}

__global__ void soil_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-0.68f)) flag[i] |= 512;
}

__global__ void sea_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.63f || obs[i] > ref[i] + 2.63f;
}

__global__ void sea_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.04f) flag[i] |= 2;
}

__global__ void sea_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 5) flag[i] |= 4;
}

__global__ void sea_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 2.07f) flag[i] |= 8;
}

__global__ void sea_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 3.64f) flag[i] |= 16;
}

__global__ void sea_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.75f) flag[i] |= 32;
}

__global__ void sea_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 3.71f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void sea_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void sea_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 6.31f) flag[i] |= 256;
}

__global__ void sea_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.14f)) flag[i] |= 512;
}

__global__ void sea_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.06f || obs[i] > ref[i] + 6.06f;
}

__global__ void sea_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 2.53f) flag[i] |= 2;
}

__global__ void sea_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void sea_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 6.43f) flag[i] |= 8;
}

__global__ void sea_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 5.61f) flag[i] |= 16;
}

__global__ void sea_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 6.24f) flag[i] |= 32;
}

__global__ void sea_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.23f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void sea_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void sea_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 3.36f) flag[i] |= 256;
}

__global__ void sea_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-2.35f)) flag[i] |= 512;
}

__global__ void virtual_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.33f || obs[i] > ref[i] + 4.33f;
}

__global__ void virtual_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.19f) flag[i] |= 2;
}

__global__ void virtual_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void virtual_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 3.18f) flag[i] |= 8;
}

__global__ void virtual_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.63f) flag[i] |= 16;
}

__global__ void virtual_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 5) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.84f) flag[i] |= 32;
}

__global__ void virtual_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.36f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void virtual_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void virtual_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 3.43f) flag[i] |= 256;
}

__global__ void virtual_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.08f)) flag[i] |= 512;
}

__global__ void virtual_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.25f || obs[i] > ref[i] + 7.25f;
}

__global__ void virtual_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.45f) flag[i] |= 2;
}

__global__ void virtual_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 6) flag[i] |= 4;
}

__global__ void virtual_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 5.33f) flag[i] |= 8;
}

__global__ void virtual_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.33f) flag[i] |= 16;
}

__global__ void virtual_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.20f) flag[i] |= 32;
}

__global__ void virtual_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 8.52f * cospif((i % 24 - 16) / 12.f);
    if (square(obs[i] - expected) > 49) flag[i] |= 64;
}

__global__ void virtual_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void virtual_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 5.25f) flag[i] |= 256;
}

__global__ void virtual_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-2.39f)) flag[i] |= 512;
}

}
