// Sum-of-sinusoids model of a Rayleigh fading path.
#pragma once

namespace dsp {

class Fader {
public:
    static constexpr int kScatterers = 24;

    __device__ Fader(const float *angles, float doppler) : angles_(angles), doppler_(doppler) {}

    __device__ __forceinline__ float2 gain(float t) const {
        float2 g = {0.f, 0.f};
        #pragma unroll
        for (int s = 0; s < kScatterers; s++) {
            float along = angles_[2 * s] + t, across = angles_[2 * s + 1];
            float range = sqrtf(1.f + along * along + across * across);
            float phase = doppler_ * t * along / range;
            g.x += cospif(phase) / range;
            g.y += sinpif(phase) / range;
        }
        float norm = rsqrtf(kScatterers);
        return {g.x * norm, g.y * norm};
    }

private:
    const float *angles_;
    float doppler_;
};

__device__ __forceinline__ float2 cmac(float2 acc, float2 a, float2 b) {
    return {acc.x + a.x * b.x - a.y * b.y, acc.y + a.x * b.y + a.y * b.x};
}

}  // namespace dsp
