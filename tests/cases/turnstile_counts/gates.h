#pragma once
#include <cstdint>

enum { GATE_IN_SERVICE = 1, GATE_HELD_OPEN = 2 };
constexpr int MINUTES_PER_DAY = 24 * 60;

struct gate_sample {
    std::uint8_t entries, exits;
    std::uint16_t flags;
};

bool count_footfall(const gate_sample *samples, int gates, std::uint32_t *totals);
