// Press profile, uploaded once per job with cudaMemcpyToSymbol.
#pragma once

#define CLUT_POINTS 17
#define INKS        4
#define CURVE_STEPS 256

#define PROFILE_TABLE static __constant__

PROFILE_TABLE float kDotGain[INKS][CURVE_STEPS];

PROFILE_TABLE float kInkLimit[INKS];

// sRGB to ink coverage, sampled on a cube.
PROFILE_TABLE float kSeparation[CLUT_POINTS][CLUT_POINTS][CLUT_POINTS][INKS];

__device__ inline int Node(unsigned char channel) {
  return (channel * (CLUT_POINTS - 1) + 127) / 255;
}
