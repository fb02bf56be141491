#pragma once
#include <cstddef>

#include "agro/extent.h"
#include "agro/status.h"

namespace agro {

template <class T> struct raster {
    T *pixels;
    extent box;
    std::size_t pitch;

    __host__ __device__ T &operator()(int x, int y) const { return pixels[y * pitch + x]; }
};

}
