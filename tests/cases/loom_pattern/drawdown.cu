#include "draft.hpp"

namespace weave {

__global__ void interlace(const std::uint8_t *threading, const std::uint32_t *lifts, const uchar4 *warp, const uchar4 *weft, uchar4 *cloth, int ends)
{
    int end = blockIdx.x * blockDim.x + threadIdx.x, pick = blockIdx.y;
    if (end < ends)
        cloth[pick * ends + end] = lifts[pick] >> threading[end] & 1 ? warp[end] : weft[pick];
}

void drawdown(const draft &d, uchar4 *cloth)
{
    assert(d.shafts <= 32);
    interlace<<<dim3((d.ends + 255) / 256, d.picks), 256>>>(d.threading, d.lifts, d.warp, d.weft, cloth, d.ends);
}

}
