// Distance estimate for the power-eight Mandelbulb.
#pragma once

namespace scene {

struct vec3 {
    float x, y, z;
    __device__ vec3 operator+(vec3 o) const { return {x + o.x, y + o.y, z + o.z}; }
    __device__ vec3 operator*(float s) const { return {x * s, y * s, z * s}; }
    __device__ float length() const { return sqrtf(x * x + y * y + z * z); }
};

template <int Depth> struct Bulb {
    float power;

    __device__ __forceinline__ float operator()(vec3 p) const {
        vec3 z = p;
        float r = z.length(), slope = 1.0f;
#pragma unroll
        for (int n = 0; n < Depth; ++n) {
            float theta = power * acosf(z.z / r), phi = power * atan2f(z.y, z.x);
            float grown = powf(fminf(r, 2.0f), power);
            slope = power * grown / r * slope + 1.0f;
            z = vec3{sinf(theta) * cosf(phi), sinf(theta) * sinf(phi), cosf(theta)} * grown + p;
            r = z.length();
        }
        return 0.5f * logf(r) * r / slope;
    }
};

} // namespace scene
