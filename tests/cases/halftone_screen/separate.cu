// Turns a contone CMYK page into one bit per ink and pixel.
#include "screens.hpp"

namespace rip {

__device__ const auto coated = make_table<DotGain<14>>();
__device__ const auto newsprint = make_table<DotGain<24>>();

__device__ const auto cyan_screen = make_table<Clustered<8>>();
__device__ const auto magenta_screen = make_table<Clustered<10>>();
__device__ const auto yellow_screen = make_table<Bayer<5>>();
__device__ const auto black_screen = make_table<Clustered<32>>();
__device__ const auto proof_screen = make_table<Bayer<4>>();

template <int Side> __device__ bool inked(const Table<Side * Side> &screen, int x, int y, unsigned tone)
{
    return tone > screen.value[y % Side * Side + x % Side];
}

__global__ void screen_page(const uchar4 *page, std::uint8_t *plates, int width, bool on_newsprint)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width) return;
    const uchar4 ink = page[y * width + x];
    const auto &curve = on_newsprint ? newsprint : coated;
    unsigned bits = inked<8>(cyan_screen, x, y, curve.value[ink.x]);
    bits |= inked<10>(magenta_screen, x, y, curve.value[ink.y]) << 1;
    bits |= inked<32>(yellow_screen, x, y, curve.value[ink.z]) << 2;
    bits |= inked<32>(black_screen, x, y, curve.value[ink.w]) << 3;
    bits |= inked<16>(proof_screen, x, y, ink.w * 257u) << 4;
    plates[y * width + x] = bits;
}

}  // namespace rip
