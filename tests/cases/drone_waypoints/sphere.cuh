#pragma once

namespace geo {

struct fix {
    double lat, lon;
};

__device__ inline double bearing(fix from, fix to)
{
    double east = sin(to.lon - from.lon) * cos(to.lat);
    double north = cos(from.lat) * sin(to.lat) - sin(from.lat) * cos(to.lat) * cos(to.lon - from.lon);
    return atan2(east, north);
}

}
