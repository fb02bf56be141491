// Splits an RGB page into the plates of an offset press.
#include "profile.cuh"

__global__ void SeparatePlates(const uchar4* page, unsigned char* plates, int pixels) {
  __shared__ float gain[INKS][CURVE_STEPS];
  for (int i = threadIdx.x; i < INKS * CURVE_STEPS; i += blockDim.x)
    gain[i / CURVE_STEPS][i % CURVE_STEPS] = kDotGain[i / CURVE_STEPS][i % CURVE_STEPS];
  __syncthreads();

  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= pixels) return;
  const uchar4 rgb = page[at];

#pragma unroll
  for (int ink = 0; ink < INKS; ++ink) {
    const float cover = kSeparation[Node(rgb.x)][Node(rgb.y)][Node(rgb.z)][ink];
    const int step = __saturatef(fminf(cover, kInkLimit[ink])) * (CURVE_STEPS - 1);
    plates[ink * pixels + at] = 255.0f * gain[ink][step];
  }
}
