#pragma once

// Detections in one read-out of the sensor.
constexpr int FRAME = 6144;

struct default_tuning {
    static constexpr int threads = 32;
    static constexpr int items = FRAME / threads;
};
