// Passes a sounding sequence through a multipath channel and measures the power received.
#include "dsp/fading.cuh"

constexpr int kEchoes = 16;
constexpr int kWindow = 32;

__global__ void window_power(const float2 *rx, float *power) {
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.f;
    #pragma unroll
    for (int k = 0; k < kWindow; k++)
        sum += rx[n + k].x * rx[n + k].x + rx[n + k].y * rx[n + k].y;
    power[n] = sum / kWindow;
}

__global__ void propagate(const float2 *tx, const float *angles, float2 *rx, float doppler) {
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    float2 heard = {0.f, 0.f};

    #pragma unroll
    for (int echo = 0; echo < kEchoes; echo++) {
        dsp::Fader path(angles + 2 * dsp::Fader::kScatterers * echo, doppler);
        heard = dsp::cmac(heard, path.gain(1e-3f * (n - echo)), tx[n + echo]);
    }

    rx[n] = heard;
}

void sound_channel(const float2 *tx, const float *angles, float2 *rx, float *power, int samples) {
    propagate<<<samples / 128, 128>>>(tx, angles, rx, 70.f);
    window_power<<<samples / 128 - 1, 128>>>(rx, power);
}
