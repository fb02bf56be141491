// Delay-and-sum imaging of the sea floor with a correction for refraction.
#include "acoustics.h"

struct Ping {
    float sampleRate, carrier, spacing, depth;
    int samples;
};

__global__ void FormImage(Ping ping, const Water *water, const float2 *echoes, const float *sinc,
                          const float *shading, float *image, int width)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= width) return;
    const float across = 0.25f * column, along = 0.25f * blockIdx.y;

    const float guess = across * rhypotf(across, ping.depth) * (1.0f / 1500.0f);
    const float2 steep = TraceRay(water, 0.95f * guess);
    const float2 flat = TraceRay(water, 1.05f * guess);
    const float seconds = steep.y + (flat.y - steep.y) * (across - steep.x) / (flat.x - steep.x);

    float2 beam = make_float2(0.0f, 0.0f);
    FOR_EACH(stave, STAVES) {
        const float offset = (along - stave * ping.spacing) * (1.0f / 1500.0f);
        const float delay = seconds + sqrtf(seconds * seconds + offset * offset);
        float2 z = Resample(echoes + stave * ping.samples, sinc, delay * ping.sampleRate);
        z = Demodulate(z, ping.carrier * delay);
        beam.x += shading[stave] * z.x;
        beam.y += shading[stave] * z.y;
    }
    image[blockIdx.y * width + column] = beam.x * beam.x + beam.y * beam.y;
}

__global__ void Despeckle(const float *looks, float *decibels, int pixels)
{
    const int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p >= pixels) return;
    float power = 0.0f;
    FOR_EACH(look, LOOKS) {
        power += looks[look * pixels + p];
    }
    decibels[p] = 10.0f * log10f(power / LOOKS);
}
