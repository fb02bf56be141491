#pragma once
#include "portable.h"

enum { STAVES = 64, WATER_LAYERS = 128, SINC_TAPS = 8, LOOKS = 4 };

struct Water {
    float speed[WATER_LAYERS];
    float thickness[WATER_LAYERS];
};

// Horizontal reach and travel time of a ray with the given slowness.
SONAR_FN float2 TraceRay(const Water *water, float slowness)
{
    float reach = 0.0f, seconds = 0.0f;
    FOR_EACH(layer, WATER_LAYERS) {
        const float c = water->speed[layer];
        const float sine = fminf(slowness * c, 0.999f);
        const float path = water->thickness[layer] / sqrtf(1.0f - sine * sine);
        reach += path * sine;
        seconds += path / c;
    }
    return make_float2(reach, seconds);
}

SONAR_FN float2 Resample(const float2 *trace, const float *sinc, float position)
{
    const int whole = (int)position;
    const float *taps = sinc + SINC_TAPS * (int)(32.0f * (position - whole));
    float2 sum = make_float2(0.0f, 0.0f);
    FOR_EACH(t, SINC_TAPS) {
        sum.x += taps[t] * trace[whole + t].x;
        sum.y += taps[t] * trace[whole + t].y;
    }
    return sum;
}

SONAR_FN float2 Demodulate(float2 z, float phase)
{
    const float s = sinf(phase), c = cosf(phase);
    return make_float2(z.x * c - z.y * s, z.x * s + z.y * c);
}
