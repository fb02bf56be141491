#pragma once

namespace traffic {

struct driver {
    float cruise, headway, min_gap, throttle, brake;
};

__device__ inline float acceleration(const driver &d, float speed, float closing, float gap)
{
    float wish = d.min_gap + speed * d.headway + 0.5f * speed * closing * rsqrtf(d.throttle * d.brake);
    float free_road = speed / d.cruise, crowding = wish / gap;
    return d.throttle * (1.0f - free_road * free_road * free_road * free_road - crowding * crowding);
}

}
