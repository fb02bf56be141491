#pragma once
#define DEV static __device__ __forceinline__

namespace sky {

DEV float lattice(int x, int y) {
    unsigned h = x * 374761393u + y * 668265263u;
    h = (h ^ (h >> 13)) * 1274126177u;
    return (h ^ (h >> 16)) * 2.3283064e-10f;
}

DEV float mix(float a, float b, float t) { return a + (b - a) * t * t * (3.f - 2.f * t); }

DEV float noise(float x, float y) {
    int i = __float2int_rd(x), j = __float2int_rd(y);
    return mix(mix(lattice(i, j), lattice(i + 1, j), x - i),
               mix(lattice(i, j + 1), lattice(i + 1, j + 1), x - i), y - j);
}

DEV float billow(float x, float y) {
    return 0.5f * noise(x, y) + 0.25f * noise(2.03f * x, 2.01f * y) + 0.125f * noise(4.1f * x, 3.9f * y)
         + 0.0625f * noise(8.3f * x, 8.1f * y);
}

DEV float warped(float x, float y) {
    float u = billow(x + 5.2f, y + 1.3f), v = billow(x - 1.7f, y + 9.2f);
    return billow(x + 4.f * u, y + 4.f * v);
}

DEV float density(float x, float y) {
    const float e = 0.01f;
    float cx = warped(x, y + e) - warped(x, y - e), cy = warped(x - e, y) - warped(x + e, y);
    return __saturatef(2.f * warped(x + 8.f * cx, y + 8.f * cy) - 0.7f);
}

DEV float transmit(float x, float y, float2 sun) {
    float depth = density(x, y) + density(x + sun.x, y + sun.y);
    return __expf(-1.4f * depth);
}

}  // namespace sky
