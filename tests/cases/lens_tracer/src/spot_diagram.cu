// Spot diagram of a relay of rod lenses, as used in an endoscope.
#include "optics/ray.h"

using namespace optics;

__global__ void centroid(const float4* hits, float2* out) {
  float4 h = hits[blockIdx.x * 32 + threadIdx.x];
  OPT_HOT_LOOP
  for (int o = 16; o; o /= 2) {
    h.x += __shfl_down_sync(~0u, h.x, o);
    h.y += __shfl_down_sync(~0u, h.y, o);
  }
  if (threadIdx.x == 0) out[blockIdx.x] = make_float2(h.x / 32, h.y / 32);
}

__global__ void traceSpots(const Surface* train, const float* pupil, float4* hits) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 0, y = 0;
  OPT_HOT_LOOP
  for (int f = 0; f < OPT_FIELDS; ++f) {
    x += pupil[2 * (id * OPT_FIELDS + f)];
    y += pupil[2 * (id * OPT_FIELDS + f) + 1];
  }
  Ray ray(x / OPT_FIELDS, y / OPT_FIELDS);
  ray.traverse(train);
  hits[id] = ray.hit();
}
