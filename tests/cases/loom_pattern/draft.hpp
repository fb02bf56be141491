#pragma once
#include <vector_types.h>

#include "prelude.hpp"

namespace weave {

struct draft {
    const std::uint8_t *threading;
    const std::uint32_t *lifts;
    const uchar4 *warp, *weft;
    int shafts, ends, picks;
};

void drawdown(const draft &d, uchar4 *cloth);

}
