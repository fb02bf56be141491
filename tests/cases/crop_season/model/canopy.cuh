#pragma once

struct Canopy {
    static constexpr int days = 365;
    const float *sunlight;

    __device__ float stress(float water) const {
        float s = 0.0f;
        #pragma unroll
        for (int k = 0; k < 6; k++) s = 0.5f * s + 0.1f * water;
        return s;
    }

    __device__ float grow(float biomass, float vigour) const {
        #pragma unroll
        for (int d = 0; d < days; d++) {
            float shade = biomass / (biomass + 2.0f);
            biomass += vigour * sqrtf(shade * sunlight[d]) / (4.0f + biomass);
        }
        return biomass;
    }
};
