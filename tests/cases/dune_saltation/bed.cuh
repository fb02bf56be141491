#pragma once
#include <cstddef>
#include <thrust/device_vector.h>

struct sand_bed {
    const float *height;
    float *change;
    float threshold;
    int cells;
};
