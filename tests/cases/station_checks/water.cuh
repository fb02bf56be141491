// Checks of water records.
#pragma once
#include "series.cuh"

namespace water {

__global__ void rain_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.16f || obs[i] > ref[i] + 1.16f;
}

__global__ void rain_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 6.50f) flag[i] |= 2;
}

__global__ void rain_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void rain_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 1.08f) flag[i] |= 8;
}

__global__ void rain_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.09f) flag[i] |= 16;
}

__global__ void rain_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 4.66f) flag[i] |= 32;
}

__global__ void rain_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.45f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void rain_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void rain_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 3 && fabsf(obs[i] - obs[i - 3]) / (1 + fabsf(ref[i] - ref[i - 3])) > 2.04f) flag[i] |= 256;
}

__global__ void rain_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-6.62f)) flag[i] |= 512;
}

__global__ void rain_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.71f || obs[i] > ref[i] + 7.71f;
}

__global__ void rain_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.00f) flag[i] |= 2;
}

__global__ void rain_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void rain_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 7.34f) flag[i] |= 8;
}

__global__ void rain_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.16f) flag[i] |= 16;
}

__global__ void rain_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.77f) flag[i] |= 32;
}

__global__ void rain_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.16f * cospif((i % 24 - 13) / 12.f);
    if (square(obs[i] - expected) > 16) flag[i] |= 64;
}

__global__ void rain_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void rain_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 3.93f) flag[i] |= 256;
}

__global__ void rain_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.91f)) flag[i] |= 512;
}

__global__ void rain_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.44f || obs[i] > ref[i] + 1.44f;
}

__global__ void rain_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.26f) flag[i] |= 2;
}

__global__ void rain_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void rain_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 3.93f) flag[i] |= 8;
}

__global__ void rain_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 3.97f) flag[i] |= 16;
}

__global__ void rain_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 6.57f) flag[i] |= 32;
}

__global__ void rain_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 3.93f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void rain_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void rain_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 2.55f) flag[i] |= 256;
}

__global__ void rain_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.53f)) flag[i] |= 512;
}

__global__ void snow_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 3.33f || obs[i] > ref[i] + 3.33f;
}

__global__ void snow_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.44f) flag[i] |= 2;
}

__global__ void snow_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 9) flag[i] |= 4;
}

__global__ void snow_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 6.69f) flag[i] |= 8;
}

__global__ void snow_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.84f) flag[i] |= 16;
}

__global__ void snow_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 5) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.21f) flag[i] |= 32;
}

__global__ void snow_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.65f * cospif((i % 24 - 16) / 12.f);
    if (square(obs[i] - expected) > 49) flag[i] |= 64;
}

__global__ void snow_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void snow_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 3.36f) flag[i] |= 256;
}

__global__ void snow_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.19f)) flag[i] |= 512;
}

__global__ void snow_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.30f || obs[i] > ref[i] + 6.30f;
}

__global__ void snow_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.53f) flag[i] |= 2;
}

__global__ void snow_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void snow_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 1.27f) flag[i] |= 8;
}

__global__ void snow_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.78f) flag[i] |= 16;
}

__global__ void snow_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 0.96f) flag[i] |= 32;
}

__global__ void snow_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.83f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void snow_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void snow_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 4.55f) flag[i] |= 256;
}

__global__ void snow_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.57f)) flag[i] |= 512;
}

__global__ void snow_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 8.49f || obs[i] > ref[i] + 8.49f;
}

__global__ void snow_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.75f) flag[i] |= 2;
}

__global__ void snow_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 6) flag[i] |= 4;
}

__global__ void snow_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 1.25f) flag[i] |= 8;
}

__global__ void snow_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.06f) flag[i] |= 16;
}

__global__ void snow_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 1.47f) flag[i] |= 32;
}

__global__ void snow_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 5.15f * cospif((i % 24 - 16) / 12.f);
    if (square(obs[i] - expected) > 49) flag[i] |= 64;
}

__global__ void snow_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void snow_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 1.98f) flag[i] |= 256;
}

__global__ void snow_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.85f)) flag[i] |= 512;
}

__global__ void humidity_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.60f || obs[i] > ref[i] + 7.60f;
}

__global__ void humidity_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.55f) flag[i] |= 2;
}

__global__ void humidity_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 6) flag[i] |= 4;
}

__global__ void humidity_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 72, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 72 * 4.23f) flag[i] |= 8;
}

__global__ void humidity_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.13f) flag[i] |= 16;
}

__global__ void humidity_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.43f) flag[i] |= 32;
}

__global__ void humidity_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.94f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void humidity_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void humidity_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 6.42f) flag[i] |= 256;
}

__global__ void humidity_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-0.86f)) flag[i] |= 512;
}

__global__ void humidity_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.54f || obs[i] > ref[i] + 6.54f;
}

__global__ void humidity_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.49f) flag[i] |= 2;
}

__global__ void humidity_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void humidity_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 6.12f) flag[i] |= 8;
}

__global__ void humidity_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.52f) flag[i] |= 16;
}

__global__ void humidity_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.31f) flag[i] |= 32;
}

__global__ void humidity_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.97f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void humidity_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void humidity_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 8.12f) flag[i] |= 256;
}

__global__ void humidity_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-6.00f)) flag[i] |= 512;
}

__global__ void humidity_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 0.51f || obs[i] > ref[i] + 0.51f;
}

__global__ void humidity_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.89f) flag[i] |= 2;
}

__global__ void humidity_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 5) flag[i] |= 4;
}

__global__ void humidity_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 1.44f) flag[i] |= 8;
}

__global__ void humidity_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.49f) flag[i] |= 16;
}

__global__ void humidity_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.55f) flag[i] |= 32;
}

__global__ void humidity_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 8.81f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void humidity_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void humidity_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 1.45f) flag[i] |= 256;
}

__global__ void humidity_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.72f)) flag[i] |= 512;
}

__global__ void cloud_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.73f || obs[i] > ref[i] + 7.73f;
}

__global__ void cloud_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.07f) flag[i] |= 2;
}

__global__ void cloud_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 5) flag[i] |= 4;
}

__global__ void cloud_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 84, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 84 * 7.20f) flag[i] |= 8;
}

__global__ void cloud_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.15f) flag[i] |= 16;
}

__global__ void cloud_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.01f) flag[i] |= 32;
}

__global__ void cloud_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 0.85f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void cloud_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void cloud_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 3 && fabsf(obs[i] - obs[i - 3]) / (1 + fabsf(ref[i] - ref[i - 3])) > 7.80f) flag[i] |= 256;
}

__global__ void cloud_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-2.19f)) flag[i] |= 512;
}

__global__ void cloud_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.23f || obs[i] > ref[i] + 1.23f;
}

__global__ void cloud_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.89f) flag[i] |= 2;
}

__global__ void cloud_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void cloud_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 72, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 72 * 1.43f) flag[i] |= 8;
}

__global__ void cloud_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 6.97f) flag[i] |= 16;
}

__global__ void cloud_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 6.45f) flag[i] |= 32;
}

__global__ void cloud_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 5.63f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void cloud_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void cloud_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 7.60f) flag[i] |= 256;
}

__global__ void cloud_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.27f)) flag[i] |= 512;
}

__global__ void cloud_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.25f || obs[i] > ref[i] + 2.25f;
}

__global__ void cloud_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 0.56f) flag[i] |= 2;
}

__global__ void cloud_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void cloud_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 3.40f) flag[i] |= 8;
}

__global__ void cloud_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.62f) flag[i] |= 16;
}

__global__ void cloud_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 8.35f) flag[i] |= 32;
}

__global__ void cloud_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 6.75f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void cloud_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void cloud_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 5.65f) flag[i] |= 256;
}

__global__ void cloud_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-2.62f)) flag[i] |= 512;
}

}
