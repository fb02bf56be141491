#pragma once

constexpr int CELLS = 32;
constexpr float MAX_BLEED_CELSIUS = 55.0f;

struct module_reading {
    float volts[CELLS];
    float celsius;
};
