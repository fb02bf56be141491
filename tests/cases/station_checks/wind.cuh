// Checks of wind records.
#pragma once
#include "series.cuh"

namespace wind {

__global__ void mean_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.72f || obs[i] > ref[i] + 1.72f;
}

__global__ void mean_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.58f) flag[i] |= 2;
}

__global__ void mean_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void mean_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 7.59f) flag[i] |= 8;
}

__global__ void mean_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 6.05f) flag[i] |= 16;
}

__global__ void mean_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 4.59f) flag[i] |= 32;
}

__global__ void mean_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 1.12f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void mean_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void mean_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 4.47f) flag[i] |= 256;
}

__global__ void mean_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.07f)) flag[i] |= 512;
}

__global__ void mean_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.60f || obs[i] > ref[i] + 6.60f;
}

__global__ void mean_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 1.09f) flag[i] |= 2;
}

__global__ void mean_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void mean_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 8.07f) flag[i] |= 8;
}

__global__ void mean_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.70f) flag[i] |= 16;
}

__global__ void mean_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 8) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 5.79f) flag[i] |= 32;
}

__global__ void mean_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.80f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void mean_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void mean_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 3.16f) flag[i] |= 256;
}

__global__ void mean_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-1.27f)) flag[i] |= 512;
}

__global__ void mean_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 1.23f || obs[i] > ref[i] + 1.23f;
}

__global__ void mean_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 2.75f) flag[i] |= 2;
}

__global__ void mean_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 6) flag[i] |= 4;
}

__global__ void mean_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 5.43f) flag[i] |= 8;
}

__global__ void mean_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 3.36f) flag[i] |= 16;
}

__global__ void mean_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.35f) flag[i] |= 32;
}

__global__ void mean_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 3.73f * cospif((i % 24 - 12) / 12.f);
    if (square(obs[i] - expected) > 9) flag[i] |= 64;
}

__global__ void mean_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void mean_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 6.81f) flag[i] |= 256;
}

__global__ void mean_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.82f)) flag[i] |= 512;
}

__global__ void gust_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 3.21f || obs[i] > ref[i] + 3.21f;
}

__global__ void gust_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 1.15f) flag[i] |= 2;
}

__global__ void gust_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 7) flag[i] |= 4;
}

__global__ void gust_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 8.22f) flag[i] |= 8;
}

__global__ void gust_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.99f) flag[i] |= 16;
}

__global__ void gust_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 3.68f) flag[i] |= 32;
}

__global__ void gust_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 3.63f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void gust_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void gust_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 6.19f) flag[i] |= 256;
}

__global__ void gust_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.45f)) flag[i] |= 512;
}

__global__ void gust_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.91f || obs[i] > ref[i] + 6.91f;
}

__global__ void gust_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 6.22f) flag[i] |= 2;
}

__global__ void gust_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void gust_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 60, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 60 * 4.70f) flag[i] |= 8;
}

__global__ void gust_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 1.01f) flag[i] |= 16;
}

__global__ void gust_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 6.27f) flag[i] |= 32;
}

__global__ void gust_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 6.81f * cospif((i % 24 - 17) / 12.f);
    if (square(obs[i] - expected) > 64) flag[i] |= 64;
}

__global__ void gust_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void gust_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 1.77f) flag[i] |= 256;
}

__global__ void gust_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.06f)) flag[i] |= 512;
}

__global__ void gust_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 4.36f || obs[i] > ref[i] + 4.36f;
}

__global__ void gust_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 8.42f) flag[i] |= 2;
}

__global__ void gust_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void gust_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 84, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 84 * 6.62f) flag[i] |= 8;
}

__global__ void gust_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.07f) flag[i] |= 16;
}

__global__ void gust_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 6.00f) flag[i] |= 32;
}

__global__ void gust_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.60f * cospif((i % 24 - 18) / 12.f);
    if (square(obs[i] - expected) > 81) flag[i] |= 64;
}

__global__ void gust_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void gust_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 4 && fabsf(obs[i] - obs[i - 4]) / (1 + fabsf(ref[i] - ref[i - 4])) > 1.41f) flag[i] |= 256;
}

__global__ void gust_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-6.91f)) flag[i] |= 512;
}

__global__ void shear_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 5.39f || obs[i] > ref[i] + 5.39f;
}

__global__ void shear_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 3.55f) flag[i] |= 2;
}

__global__ void shear_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void shear_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 7.92f) flag[i] |= 8;
}

__global__ void shear_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 4.57f) flag[i] |= 16;
}

__global__ void shear_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 9) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 9; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.60f) flag[i] |= 32;
}

__global__ void shear_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.88f * cospif((i % 24 - 14) / 12.f);
    if (square(obs[i] - expected) > 25) flag[i] |= 64;
}

__global__ void shear_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void shear_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 9 && fabsf(obs[i] - obs[i - 9]) / (1 + fabsf(ref[i] - ref[i - 9])) > 5.10f) flag[i] |= 256;
}

__global__ void shear_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-1.09f)) flag[i] |= 512;
}

__global__ void shear_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.70f || obs[i] > ref[i] + 7.70f;
}

__global__ void shear_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 1.79f) flag[i] |= 2;
}

__global__ void shear_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void shear_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 5.30f) flag[i] |= 8;
}

__global__ void shear_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 1.45f) flag[i] |= 16;
}

__global__ void shear_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.11f) flag[i] |= 32;
}

__global__ void shear_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 6.20f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void shear_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void shear_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 7 && fabsf(obs[i] - obs[i - 7]) / (1 + fabsf(ref[i] - ref[i - 7])) > 1.59f) flag[i] |= 256;
}

__global__ void shear_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-1.75f)) flag[i] |= 512;
}

__global__ void shear_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 7.28f || obs[i] > ref[i] + 7.28f;
}

__global__ void shear_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 4.98f) flag[i] |= 2;
}

__global__ void shear_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 9) flag[i] |= 4;
}

__global__ void shear_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 108, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 108 * 2.63f) flag[i] |= 8;
}

__global__ void shear_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 2.99f) flag[i] |= 16;
}

__global__ void shear_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 6) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 6; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 7.33f) flag[i] |= 32;
}

__global__ void shear_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 8.57f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void shear_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void shear_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 6 && fabsf(obs[i] - obs[i - 6]) / (1 + fabsf(ref[i] - ref[i - 6])) > 3.13f) flag[i] |= 256;
}

__global__ void shear_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-8.80f)) flag[i] |= 512;
}

__global__ void aloft_hourly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.51f || obs[i] > ref[i] + 6.51f;
}

__global__ void aloft_hourly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 6.17f) flag[i] |= 2;
}

__global__ void aloft_hourly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 8) flag[i] |= 4;
}

__global__ void aloft_hourly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 5.89f) flag[i] |= 8;
}

__global__ void aloft_hourly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 7.05f) flag[i] |= 16;
}

__global__ void aloft_hourly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 4) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.49f) flag[i] |= 32;
}

__global__ void aloft_hourly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 4.95f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void aloft_hourly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void aloft_hourly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 3 && fabsf(obs[i] - obs[i - 3]) / (1 + fabsf(ref[i] - ref[i - 3])) > 5.00f) flag[i] |= 256;
}

__global__ void aloft_hourly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.41f)) flag[i] |= 512;
}

__global__ void aloft_daily_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 8.55f || obs[i] > ref[i] + 8.55f;
}

__global__ void aloft_daily_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 5.31f) flag[i] |= 2;
}

__global__ void aloft_daily_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 4) flag[i] |= 4;
}

__global__ void aloft_daily_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 36, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 36 * 4.47f) flag[i] |= 8;
}

__global__ void aloft_daily_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 5.80f) flag[i] |= 16;
}

__global__ void aloft_daily_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 7) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 0.72f) flag[i] |= 32;
}

__global__ void aloft_daily_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 2.48f * cospif((i % 24 - 12) / 12.f);
    if (square(obs[i] - expected) > 9) flag[i] |= 64;
}

__global__ void aloft_daily_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void aloft_daily_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 5 && fabsf(obs[i] - obs[i - 5]) / (1 + fabsf(ref[i] - ref[i - 5])) > 8.40f) flag[i] |= 256;
}

__global__ void aloft_daily_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-3.29f)) flag[i] |= 512;
}

__global__ void aloft_monthly_range(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    flag[i] |= obs[i] < ref[i] - 6.40f || obs[i] > ref[i] + 6.40f;
}

__global__ void aloft_monthly_spike(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i == 0 || i == n - 1) return;
    float up = obs[i] - obs[i - 1], down = obs[i] - obs[i + 1];
    if (up * down > 0 && fminf(fabsf(up), fabsf(down)) > 1.18f) flag[i] |= 2;
}

__global__ void aloft_monthly_stuck(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    int run = 0;
    while (run < i && obs[i - run - 1] == obs[i]) ++run;
    if (run > 3) flag[i] |= 4;
}

__global__ void aloft_monthly_drift(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float bias = 0;
    for (int j = max(i - 96, 0); j <= i; ++j) bias += obs[j] - ref[j];
    if (fabsf(bias) > 96 * 6.59f) flag[i] |= 8;
}

__global__ void aloft_monthly_ratio(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (ref[i] > 0 && fabsf(logf(obs[i] / ref[i])) > 8.95f) flag[i] |= 16;
}

__global__ void aloft_monthly_noise(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i < 3) return;
    float power = 0;
#pragma unroll
    for (int j = 0; j < 3; ++j) power += square(obs[i - j] - obs[i - j - 1]);
    if (sqrtf(power) > 2.24f) flag[i] |= 32;
}

__global__ void aloft_monthly_cycle(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    float expected = ref[i] + 7.82f * cospif((i % 24 - 15) / 12.f);
    if (square(obs[i] - expected) > 36) flag[i] |= 64;
}

__global__ void aloft_monthly_gap(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (isnan(obs[i]) || obs[i] <= -999.f) flag[i] |= 128;
}

__global__ void aloft_monthly_step(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (i >= 3 && fabsf(obs[i] - obs[i - 3]) / (1 + fabsf(ref[i] - ref[i - 3])) > 4.62f) flag[i] |= 256;
}

__global__ void aloft_monthly_floor(const float *obs, const float *ref, unsigned *flag, int n)
{
    SAMPLE_INDEX(i, n);
    if (obs[i] < ref[i] * expf(-7.19f)) flag[i] |= 512;
}

}
