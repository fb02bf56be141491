#pragma once

#define FLAG_SWITCH(flag, NAME, ...)            \
    [&] {                                       \
        if (flag) {                             \
            static constexpr bool NAME = true;  \
            return __VA_ARGS__();               \
        }                                       \
        static constexpr bool NAME = false;     \
        return __VA_ARGS__();                   \
    }()
