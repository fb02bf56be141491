#pragma once
#include <cuda_runtime.h>

#include "diagnostics.h"

constexpr int kLayers = 10;

struct soil_column {
    float *moisture;
    float conductivity[kLayers];
    float pore_index;
    int cells;
};
