#pragma once

namespace farm
{
constexpr int kSectors = 12;
constexpr int kSpeeds  = 30;

template <class F> __device__ __noinline__ float Bisect(F f, float low, float high)
{
    while (high - low > 1e-3f)
    {
        const float middle = (low + high) / 2;
        (f(middle) < 0 ? low : high) = middle;
    }
    return low;
}

struct Site
{
    float east, north, hubHeight;
};

struct Turbine
{
    Site  site;
    float power[kSectors][kSpeeds];
    float thrust[kSectors][kSpeeds];

    __device__ float Power(int sector, float speed) const { return Sample(power[sector], speed); }
    __device__ float Thrust(int sector, float speed) const { return Sample(thrust[sector], speed); }

    // The wind speed at which the turbine first gives the wanted power.
    __device__ float SpeedFor(int sector, float wanted) const
    {
        auto shortfall = [*this, sector, wanted](float speed) { return Power(sector, speed) - wanted; };
        return Bisect(shortfall, 3.f, 14.f);
    }

    __device__ static float Sample(const float* curve, float speed)
    {
        const int bin = min(int(speed), kSpeeds - 2);
        return curve[bin] + (speed - bin) * (curve[bin + 1] - curve[bin]);
    }
};

template <class T> struct Span
{
    const T* first;
    int      count;
    __device__ const T* begin() const { return first; }
    __device__ const T* end() const { return first + count; }
};
}
