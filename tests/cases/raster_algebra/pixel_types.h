#pragma once
#include <cstdint>

enum class pixel { u8, u16, i16, i32, f32, f64 };

struct band {
    void *data;
    pixel type;
    int size;
};

#define DISPATCH_PIXEL(TYPE, NAME, ...)                                   \
    switch (TYPE) {                                                       \
    case pixel::u8:  { using NAME = uint8_t;  __VA_ARGS__ break; }        \
    case pixel::u16: { using NAME = uint16_t; __VA_ARGS__ break; }        \
    case pixel::i16: { using NAME = int16_t;  __VA_ARGS__ break; }        \
    case pixel::i32: { using NAME = int32_t;  __VA_ARGS__ break; }        \
    case pixel::f32: { using NAME = float;    __VA_ARGS__ break; }        \
    case pixel::f64: { using NAME = double;   __VA_ARGS__ break; }        \
    }
