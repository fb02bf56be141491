// Gradient noise and the fractal sums built on it.
#pragma once

#define GFX_INLINE __device__ __forceinline__

namespace gfx::noise {

GFX_INLINE float corner(int x, int y, int z, float u, float v, float w)
{
    unsigned h = x * 0x8da6b343u ^ y * 0xd8163841u ^ z * 0xcb1ab31fu;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    h ^= h >> 13;
    return (h & 1 ? u : -u) + (h & 2 ? v : -v) + (h & 4 ? w : -w);
}

GFX_INLINE float blend(float a, float b, float t) { return a + t * t * (3.f - 2.f * t) * (b - a); }

GFX_INLINE float gradient(float3 p)
{
    int x = __float2int_rd(p.x), y = __float2int_rd(p.y), z = __float2int_rd(p.z);
    float u = p.x - x, v = p.y - y, w = p.z - z;
    float a = blend(corner(x, y, z, u, v, w), corner(x + 1, y, z, u - 1, v, w), u);
    float b = blend(corner(x, y + 1, z, u, v - 1, w), corner(x + 1, y + 1, z, u - 1, v - 1, w), u);
    float c = blend(corner(x, y, z + 1, u, v, w - 1), corner(x + 1, y, z + 1, u - 1, v, w - 1), u);
    float d = blend(corner(x, y + 1, z + 1, u, v - 1, w - 1), corner(x + 1, y + 1, z + 1, u - 1, v - 1, w - 1), u);
    return blend(blend(a, b, v), blend(c, d, v), w);
}

GFX_INLINE float3 scaled(float3 p, float s, float o) { return {p.x * s + o, p.y * s - o, p.z * s + 2 * o}; }

GFX_INLINE float fractal(float3 p)
{
    return 0.5f * gradient(p) + 0.25f * gradient(scaled(p, 2.01f, 3.f)) +
           0.125f * gradient(scaled(p, 4.03f, 7.f)) + 0.0625f * gradient(scaled(p, 8.09f, 11.f));
}

GFX_INLINE float warped(float3 p)
{
    float3 q = {p.x + 0.3f * fractal(scaled(p, 1.f, 1.7f)),
                p.y + 0.3f * fractal(scaled(p, 1.f, 9.2f)),
                p.z + 0.3f * fractal(scaled(p, 1.f, 5.4f))};
    return fractal(q);
}

} // namespace gfx::noise
