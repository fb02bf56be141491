// Checks of pressure records.
#pragma once
#include "series.cuh"

namespace pressure {

__global__ void station_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.38f || obs[i] > ref[i] + 4.38f;
}

__global__ void station_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 6.14f) flag[i] |= 2;
}

__global__ void station_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void station_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 48, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 48 * 3.40f) flag[i] |= 8;
}

__global__ void station_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.82f) flag[i] |= 16;
}

__global__ void station_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 5) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.50f) flag[i] |= 32;
}

__global__ void station_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.52f * cospif((i % 24 - 13) / 12.f);
    if (square(obs[i] - expected) > 16) flag[i] |= 64;
}

__global__ void station_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void station_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 6.40f) flag[i] |= 256;
}

__global__ void station_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.12f)) flag[i] |= 512;
}

__global__ void station_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 5.40f || obs[i] > ref[i] + 5.40f;
}

__global__ void station_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.59f) flag[i] |= 2;
}

__global__ void station_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 5) flag[i] |= 4;
}

__global__ void station_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 2.53f) flag[i] |= 8;
}

__global__ void station_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.96f) flag[i] |= 16;
}

__global__ void station_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 0.95f) flag[i] |= 32;
}

__global__ void station_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.47f * cospif((i % 24 - 13) / 12.f);
    if (square(obs[i] - expected) > 16) flag[i] |= 64;
}

__global__ void station_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void station_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 5.10f) flag[i] |= 256;
}

__global__ void station_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.15f)) flag[i] |= 512;
}

__global__ void station_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 2.38f || obs[i] > ref[i] + 2.38f;
}

__global__ void station_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.04f) flag[i] |= 2;
}

__global__ void station_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void station_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 7.23f) flag[i] |= 8;
}

__global__ void station_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 1.59f) flag[i] |= 16;
}

__global__ void station_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 4.64f) flag[i] |= 32;
}

__global__ void station_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.83f * cospif((i % 24 - 12) / 12.f);
    if (square(obs[i] - expected) > 9) flag[i] |= 64;
}

__global__ void station_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void station_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 2.78f) flag[i] |= 256;
}

__global__ void station_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.92f)) flag[i] |= 512;
}

__global__ void reduced_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.52f || obs[i] > ref[i] + 4.52f;
}

__global__ void reduced_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.47f) flag[i] |= 2;
}

__global__ void reduced_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void reduced_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 0.89f) flag[i] |= 8;
}

__global__ void reduced_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 1.08f) flag[i] |= 16;
}

__global__ void reduced_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.76f) flag[i] |= 32;
}

__global__ void reduced_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.88f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void reduced_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void reduced_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 1.11f) flag[i] |= 256;
}

__global__ void reduced_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-6.00f)) flag[i] |= 512;
}

__global__ void reduced_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 3.09f || obs[i] > ref[i] + 3.09f;
}

__global__ void reduced_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 2.12f) flag[i] |= 2;
}

__global__ void reduced_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void reduced_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 5.22f) flag[i] |= 8;
}

__global__ void reduced_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 6.65f) flag[i] |= 16;
}

__global__ void reduced_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 1.18f) flag[i] |= 32;
}

__global__ void reduced_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 0.87f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void reduced_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void reduced_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 5.10f) flag[i] |= 256;
}

__global__ void reduced_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.31f)) flag[i] |= 512;
}

__global__ void reduced_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 8.04f || obs[i] > ref[i] + 8.04f;
}

__global__ void reduced_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.67f) flag[i] |= 2;
}

__global__ void reduced_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 5) flag[i] |= 4;
}

__global__ void reduced_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 4.07f) flag[i] |= 8;
}

__global__ void reduced_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.06f) flag[i] |= 16;
}

__global__ void reduced_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.58f) flag[i] |= 32;
}

__global__ void reduced_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.80f * cospif((i % 24 - 16) / 12.f);
    if (square(obs[i] - expected) > 49) flag[i] |= 64;
}

__global__ void reduced_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void reduced_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 2.41f) flag[i] |= 256;
}

__global__ void reduced_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.98f)) flag[i] |= 512;
}

__global__ void vapour_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 3.68f || obs[i] > ref[i] + 3.68f;
}

__global__ void vapour_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.22f) flag[i] |= 2;
}

__global__ void vapour_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void vapour_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 1.55f) flag[i] |= 8;
}

__global__ void vapour_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 6.72f) flag[i] |= 16;
}

__global__ void vapour_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 8.04f) flag[i] |= 32;
}

__global__ void vapour_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 3.70f * cospif((i % 24 - 12) / 12.f);
    if (square(obs[i] - expected) > 9) flag[i] |= 64;
}

__global__ void vapour_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void vapour_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 5.02f) flag[i] |= 256;
}

__global__ void vapour_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.50f)) flag[i] |= 512;
}

__global__ void vapour_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.53f || obs[i] > ref[i] + 4.53f;
}

__global__ void vapour_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 7.08f) flag[i] |= 2;
}

__global__ void vapour_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void vapour_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 72, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 72 * 1.34f) flag[i] |= 8;
}

__global__ void vapour_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.02f) flag[i] |= 16;
}

__global__ void vapour_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.40f) flag[i] |= 32;
}

__global__ void vapour_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.53f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void vapour_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void vapour_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 7.61f) flag[i] |= 256;
}

__global__ void vapour_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.42f)) flag[i] |= 512;
}

__global__ void vapour_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.25f || obs[i] > ref[i] + 1.25f;
}

__global__ void vapour_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.29f) flag[i] |= 2;
}

__global__ void vapour_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void vapour_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 5.21f) flag[i] |= 8;
}

__global__ void vapour_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.44f) flag[i] |= 16;
}

__global__ void vapour_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.18f) flag[i] |= 32;
}

__global__ void vapour_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 5.29f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void vapour_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void vapour_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 5.99f) flag[i] |= 256;
}

__global__ void vapour_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-5.74f)) flag[i] |= 512;
}

__global__ void tendency_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 8.51f || obs[i] > ref[i] + 8.51f;
}

__global__ void tendency_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.62f) flag[i] |= 2;
}

__global__ void tendency_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void tendency_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 4.05f) flag[i] |= 8;
}

__global__ void tendency_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 3.69f) flag[i] |= 16;
}

__global__ void tendency_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 8.77f) flag[i] |= 32;
}

__global__ void tendency_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.67f * cospif((i % 24 - 13) / 12.f);
    if (square(obs[i] - expected) > 16) flag[i] |= 64;
}

__global__ void tendency_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void tendency_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 8 && fabsf(obs[i] - obs[i - 8]) / (1 + fabsf(ref[i] - ref[i - 8])) > 6.93f) flag[i] |= 256;
}

__global__ void tendency_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.35f)) flag[i] |= 512;
}

__global__ void tendency_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.61f || obs[i] > ref[i] + 4.61f;
}

__global__ void tendency_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.91f) flag[i] |= 2;
}

__global__ void tendency_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 6) flag[i] |= 4;
}

__global__ void tendency_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 6.86f) flag[i] |= 8;
}

__global__ void tendency_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.90f) flag[i] |= 16;
}

__global__ void tendency_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.48f) flag[i] |= 32;
}

__global__ void tendency_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.08f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void tendency_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void tendency_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 5.48f) flag[i] |= 256;
}

__global__ void tendency_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.45f)) flag[i] |= 512;
}

__global__ void tendency_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.37f || obs[i] > ref[i] + 6.37f;
}

__global__ void tendency_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.01f) flag[i] |= 2;
}

__global__ void tendency_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void tendency_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 84, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 84 * 7.76f) flag[i] |= 8;
}

__global__ void tendency_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.86f) flag[i] |= 16;
}

__global__ void tendency_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 5) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.11f) flag[i] |= 32;
}

__global__ void tendency_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.58f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void tendency_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void tendency_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 3.56f) flag[i] |= 256;
}

__global__ void tendency_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-4.60f)) flag[i] |= 512;
}

}
