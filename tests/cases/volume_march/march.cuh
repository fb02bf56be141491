#pragma once

struct volume {
    const float *density;
    int side;
};

struct options {
    int width, height, steps;
    float clip_depth, fog_density, exponent;
    bool shade, cubic, clip, jitter, fog, gamma;
};

template <bool Cubic> __device__ float sample(const volume &v, float x, float y, float z)
{
    float f[3] = {x - floorf(x), y - floorf(y), z - floorf(z)}, sum = 0;
    if (Cubic)
        for (float &t : f)
            t = t * t * (3 - 2 * t);
#pragma unroll
    for (int c = 0; c < 8; ++c) {
        int i = (int(x) + (c & 1)) & (v.side - 1), j = (int(y) + (c >> 1 & 1)) & (v.side - 1), k = (int(z) + (c >> 2)) & (v.side - 1);
        sum += v.density[(k * v.side + j) * v.side + i] * (c & 1 ? f[0] : 1 - f[0]) * (c & 2 ? f[1] : 1 - f[1]) * (c & 4 ? f[2] : 1 - f[2]);
    }
    return sum;
}

template <bool Shade, bool Cubic, bool Clip, bool Jitter, bool Fog, bool Gamma>
__global__ void march(volume v, options o, float *image)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float px = x * v.side / float(o.width), py = y * v.side / float(o.height);
    float z = Jitter ? (x * 7 + y * 13) % 16 / 16.0f : 0, light = 0, through = 1;
    for (int s = 0; s < o.steps && through > 0.01f; ++s, z += 0.5f) {
        if (Clip && z < o.clip_depth)
            continue;
        float d = sample<Cubic>(v, px, py, z), colour = d;
        if (Shade) {
            float gx = sample<Cubic>(v, px + 0.5f, py, z) - d, gy = sample<Cubic>(v, px, py + 0.5f, z) - d;
            float gz = sample<Cubic>(v, px, py, z + 0.5f) - d;
            colour *= fabsf(gz) / sqrtf(gx * gx + gy * gy + gz * gz + 1e-6f);
        }
        if (Fog)
            colour *= expf(-o.fog_density * z);
        light += through * colour;
        through *= expf(-d);
    }
    image[y * o.width + x] = Gamma ? powf(light, o.exponent) : light;
}
