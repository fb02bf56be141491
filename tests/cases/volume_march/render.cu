#include "march.cuh"

#define BOOL_SWITCH(COND, NAME, ...)         \
    [&] {                                    \
        if (COND) {                          \
            constexpr bool NAME = true;      \
            return __VA_ARGS__();            \
        } else {                             \
            constexpr bool NAME = false;     \
            return __VA_ARGS__();            \
        }                                    \
    }()

void render(const volume &v, const options &o, float *image)
{
    dim3 block(16, 8), grid(o.width / 16, o.height / 8);
    BOOL_SWITCH(o.shade, Shade, [&] {
        BOOL_SWITCH(o.cubic, Cubic, [&] {
            BOOL_SWITCH(o.clip, Clip, [&] {
                BOOL_SWITCH(o.jitter, Jitter, [&] {
                    BOOL_SWITCH(o.fog, Fog, [&] {
                        BOOL_SWITCH(o.gamma, Gamma, [&] {
                            march<Shade, Cubic, Clip, Jitter, Fog, Gamma><<<grid, block>>>(v, o, image);
                        });
                    });
                });
            });
        });
    });
}
