// Tables that the star tracker uploads once, at start-up.
#pragma once

namespace nav {

struct Star {
    float direction[3];
    float magnitude;
    int id;
};

constexpr int kGuideStars = 3600;
constexpr int kGrid = 24;

__constant__ float cameraToBody[9];
__constant__ float2 distortion[kGrid][kGrid];

__constant__ Star guideStars[kGuideStars];

__device__ float darkFrame[512 * 512];

}  // namespace nav
