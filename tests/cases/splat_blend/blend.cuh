#pragma once

struct BlendParams {
    const float4 *centre, *conic;
    const float *colour, *normal;
    const int *tile_start;
    float *image, *depth, *normals, *spread;
    int channels, width;
    bool antialias, fisheye;
};

template <int Channels, bool Antialias, bool Fisheye, bool Depth, bool Normals, bool Spread>
__global__ void __launch_bounds__(256) blend_tile(const BlendParams p)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, tile = blockIdx.y * gridDim.x + blockIdx.x;
    float u = x + 0.5f, v = y + 0.5f, light = 1.0f, z = 0.0f, z2 = 0.0f, sum[Channels] = {}, n[3] = {};
    if (Fisheye) {
        float r = hypotf(u, v) / p.width, k = tanf(r) / r;
        u *= k;
        v *= k;
    }
#pragma unroll 4
    for (int s = p.tile_start[tile]; s < p.tile_start[tile + 1]; ++s) {
        float4 c = p.centre[s], q = p.conic[s];
        float dx = u - c.x, dy = v - c.y;
        float alpha = c.w * expf(-0.5f * (q.x * dx * dx + q.z * dy * dy) - q.y * dx * dy);
        if (Antialias)
            alpha *= sqrtf((q.x * q.z - q.y * q.y) / q.w);
        float w = light * fminf(alpha, 0.99f);
        for (int k = 0; k < Channels; ++k)
            sum[k] += w * p.colour[s * Channels + k];
        if (Depth)
            z += w * c.z;
        if (Spread)
            z2 += w * c.z * c.z;
        if (Normals)
            for (int k = 0; k < 3; ++k)
                n[k] += w * p.normal[s * 3 + k];
        light -= w;
    }
    int pixel = y * p.width + x;
    for (int k = 0; k < Channels; ++k)
        p.image[pixel * Channels + k] = sum[k];
    if (Depth)
        p.depth[pixel] = z / (1.0f - light);
    if (Spread)
        p.spread[pixel] = z2 * (1.0f - light) - z * z;
    if (Normals)
        for (int k = 0; k < 3; ++k)
            p.normals[pixel * 3 + k] = n[k] * rnorm3df(n[0], n[1], n[2]);
}
