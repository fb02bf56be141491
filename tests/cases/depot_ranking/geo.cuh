#pragma once

struct place {
    float lat, lon;
};

__device__ inline float great_circle_km(place a, place b)
{
    float s = __sinf(0.5f * (b.lat - a.lat));
    float t = __sinf(0.5f * (b.lon - a.lon));
    float h = s * s + __cosf(a.lat) * __cosf(b.lat) * t * t;
    return 12742.0f * atan2f(sqrtf(h), sqrtf(1.0f - h));
}
