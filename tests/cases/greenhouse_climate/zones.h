#pragma once

struct zone_arrays {
    float *celsius, *vapour_kpa;
    const float *opening;
    int count;
};
