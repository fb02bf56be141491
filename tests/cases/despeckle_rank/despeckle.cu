#include "rank.cuh"

#define DESPECKLE_KERNEL(name, Pixel, radius)                                   \
  extern "C" __global__ void name(const Pixel* in, Pixel* out, int w, int h) {  \
    const int x = blockIdx.x * blockDim.x + threadIdx.x + radius;               \
    const int y = blockIdx.y * blockDim.y + threadIdx.y + radius;               \
    if (x < w - radius && y < h - radius)                                       \
      out[y * w + x] = Window<Pixel, radius>(in + y * w + x, w).medoid();       \
  }

DESPECKLE_KERNEL(despeckle_preview, uint8_t, 1)
DESPECKLE_KERNEL(despeckle_optical, uint16_t, 1)
DESPECKLE_KERNEL(despeckle_thermal, float, 1)
DESPECKLE_KERNEL(despeckle_radar, float, 3)
DESPECKLE_KERNEL(despeckle_height, int16_t, 1)

extern "C" __global__ void to_decibels(float* image, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) image[i] = 10.f * log10f(fmaxf(image[i], 1e-12f));
}
