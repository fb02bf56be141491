#pragma once
#include <cuda_runtime.h>
#include <math.h>

struct Fix {
    float latitude, longitude; // radians
};

struct Zone {
    double latitude, longitude, radius; // radians
};

__device__ inline double ArcTo(const Zone &zone, Fix fix)
{
    double north = sin(0.5 * (fix.latitude - zone.latitude)), east = sin(0.5 * (fix.longitude - zone.longitude));
    return 2.0 * asin(sqrt(north * north + cos(double(fix.latitude)) * cos(zone.latitude) * east * east));
}

class InsideAnyZone {
public:
    static constexpr int kZones = 6;

    explicit InsideAnyZone(const Zone *zones) : zones_(zones) {}

    __device__ bool operator()(Fix fix) const
    {
        bool inside = false;
#pragma unroll
        for (int z = 0; z < kZones; ++z)
            inside |= ArcTo(zones_[z], fix) < zones_[z].radius;
        return inside;
    }

private:
    const Zone *zones_;
};
