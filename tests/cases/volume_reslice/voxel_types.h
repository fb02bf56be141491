#pragma once

// Every scalar type that the volume readers can produce.
#define FOR_EACH_VOXEL_TYPE(X) \
    X(std::int8_t)             \
    X(std::uint8_t)            \
    X(std::int16_t)            \
    X(std::uint16_t)           \
    X(std::int32_t)            \
    X(std::uint32_t)           \
    X(std::int64_t)            \
    X(std::uint64_t)           \
    X(float)                   \
    X(double)
