// Sixteen kernels, from a switch statement, a project's own switch and a traits class.
#pragma once

#define BOOL_SWITCH(ON, NAME, ...) \
    [&] { if (ON) { constexpr bool NAME = true; return __VA_ARGS__(); } \
          else { constexpr bool NAME = false; return __VA_ARGS__(); } }()
#ifdef BLEND_NO_GAIN
#define GAIN_SWITCH(ON, NAME, ...) [&] { constexpr bool NAME = false; return __VA_ARGS__(); }()
#else
#define GAIN_SWITCH BOOL_SWITCH
#endif

template <int kTaps_, bool kBias_> struct Traits {
    static constexpr int kTaps = kTaps_;
    static constexpr bool kBias = kBias_;
};

template <int Taps, bool Gain> __device__ float filter(float x, float gain)
{
    float sum = sinf(x * Taps) + tgammaf(x + Taps) + powf(x, Taps + 0.5f);
    if constexpr (Gain)
        sum *= gain + logf(x + 1);
    return sum;
}

template <class T, bool Gain> __global__ void blend(float *out, const float *in, float gain, float bias)
{
    constexpr bool kBias = T::kBias;
    float window[T::kTaps];
    window[0] = filter<T::kTaps, Gain>(in[threadIdx.x], gain);
    out[threadIdx.x] = window[0] + (kBias ? bias : 0);
}

template <int Taps> void launch(float *out, const float *in, float gain, float bias)
{
    GAIN_SWITCH(gain != 1, Gain, [&] {
        BOOL_SWITCH(bias != 0, Bias, [&] {
            using T = Traits<Taps, Bias>;
            auto kernel = &blend<T, Gain>;
            kernel<<<1, 32>>>(out, in, gain, bias);
        });
    });
}
