// Matches the spots seen by a star tracker with its catalogue.
#include "nav/catalog.cuh"

__global__ void subtractDark(float* image) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    image[i] -= nav::darkFrame[i];
}

__global__ void identify(const float2* spots, float faintest, int* ids) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float2 s = spots[i];
    const auto cell = [](float u) { return min(max(int((u + 0.5f) * nav::kGrid), 0), nav::kGrid - 1); };
    const float2 d = nav::distortion[cell(s.y)][cell(s.x)];

    float ray[3];
#pragma unroll
    for (int r = 0; r < 3; ++r) {
        const float* row = nav::cameraToBody + 3 * r;
        ray[r] = row[0] * (s.x + d.x) + row[1] * (s.y + d.y) + row[2];
    }

    float best = 0.0f;
    int id = -1;
    for (const nav::Star& star : nav::guideStars) {
        const float dot = ray[0] * star.direction[0] + ray[1] * star.direction[1] + ray[2] * star.direction[2];
        if (star.magnitude < faintest && dot > best) {
            best = dot;
            id = star.id;
        }
    }
    ids[i] = id;
}
