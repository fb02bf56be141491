#include <algorithm>
#include <stdexcept>

#include "sky/frame.hpp"

namespace sky {
namespace {

__global__ void flatten(float *pixels, const float *dark, const float *flat, float exposure, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float gain = flat[i];
        pixels[i] = gain > 0.05f ? (pixels[i] - exposure * dark[i]) / gain : nanf("");
    }
}

}

void calibrate(Frame &light, const Frame &dark, const Frame &flat)
{
    if (light.size() != dark.size() || light.size() != flat.size())
        throw std::invalid_argument("calibration frames differ in size");
    int blocks = std::min(1024, (light.size() + 255) / 256);
    flatten<<<blocks, 256>>>(light.pixels, dark.pixels, flat.pixels, light.seconds / dark.seconds, light.size());
}

}
