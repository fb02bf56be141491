#pragma once

struct SoilColumn {
    static constexpr int layers = 340;
    const float *capacity;

    // Water that is left at the root zone after seeping through every layer.
    __device__ float percolate(float water) const {
        #pragma unroll
        for (int z = 0; z < layers; z++) {
            float held = water / (capacity[z] + water);
            water -= 0.002f * sqrtf(held) * water / (1.0f + held);
        }
        return water;
    }
};
