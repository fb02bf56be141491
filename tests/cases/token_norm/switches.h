#pragma once

[[noreturn]] void reject(const char *why);

#define FLAG_SWITCH(value, Name, ...)           \
    do {                                        \
        if (value) {                            \
            static constexpr bool Name = true;  \
            __VA_ARGS__();                      \
        } else {                                \
            static constexpr bool Name = false; \
            __VA_ARGS__();                      \
        }                                       \
    } while (0)
