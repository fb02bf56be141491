#pragma once

constexpr int ANGLES = 12, SCALES = 4, RADIUS = 10, WIDTH = 2 * RADIUS + 1;

struct Window {
    float tap[WIDTH][WIDTH];
};

// Filled by the host once per camera model.
#define CALIBRATED(type, name) __constant__ type name
#define PER_IMAGE(type, name) __device__ type name

PER_IMAGE(float, vignette)[256][256];
PER_IMAGE(unsigned, histogram)[4096];

CALIBRATED(float, response)[1024];
CALIBRATED(Window, background);
CALIBRATED(Window, ridge)[SCALES][ANGLES];
CALIBRATED(Window, lesion)[SCALES];
CALIBRATED(float, scale_weight)[SCALES];
