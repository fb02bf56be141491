#include <cuda/std/utility>

#include "screen.h"

// The panel shows each frame with its own screen, so that the pattern averages out over a second.
constexpr int kFrames = 60;

template <int Frame> constexpr screen_table frame_screen = make_screen(Frame);

template <int... Frame> constexpr auto all_screens(cuda::std::integer_sequence<int, Frame...>)
{
    return cuda::std::array<screen_table, kFrames>{frame_screen<Frame>...};
}

__constant__ cuda::std::array<screen_table, kFrames> screens = all_screens(cuda::std::make_integer_sequence<int, kFrames>{});

__global__ void halftone(const unsigned char *grey, unsigned char *dots, int width, int frame)
{
    int y = blockIdx.y, x0 = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
    unsigned bits = 0;
#pragma unroll
    for (int k = 0; k < 8; ++k) {
        int cell = y % kSide * kSide + (x0 + k) % kSide;
        bits |= (grey[y * width + x0 + k] > screens[frame % kFrames][cell]) << k;
    }
    dots[(y * width + x0) / 8] = bits;
}
