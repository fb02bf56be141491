// Field of a planar phased array on the scanner plane, one probe position per thread.
#include "meta/static_for.h"

namespace {

struct Panel {
    static constexpr int kColumns = 24;
    static constexpr int kRows = 16;
    static constexpr int kElements = kColumns * kRows;
    static constexpr int kPolarisations = 2;
    static constexpr int kEnvelopeOrder = 12;
    static constexpr float kPitch = 0.0107f;
    static constexpr float kStandOff = 0.25f;
};

__device__ float2 rotate(float2 z, float angle) {
    float s, c;
    __sincosf(angle, &s, &c);
    return {z.x * c - z.y * s, z.x * s + z.y * c};
}

} // namespace

__global__ void near_field(const float2* __restrict__ probes, const float2* __restrict__ weights,
                          const float* __restrict__ envelope, float wavenumber, float* __restrict__ gain) {
    const int probe = blockIdx.x * blockDim.x + threadIdx.x;
    const float2 uv = probes[probe];
    const float off_axis = uv.x * uv.x + uv.y * uv.y;

    float element_gain[Panel::kPolarisations] = {};
    meta::static_for<Panel::kEnvelopeOrder>([&](auto order) {
        meta::static_for<Panel::kPolarisations>([&](auto pol) {
            element_gain[pol.value] = fmaf(element_gain[pol.value], off_axis, envelope[2 * order.value + pol.value]);
        });
    });

    float2 field{0.f, 0.f};
    meta::static_for<Panel::kElements>([&](auto element) {
        const int e = element.value;
        const float x = (e % Panel::kColumns) * Panel::kPitch;
        const float y = (e / Panel::kColumns) * Panel::kPitch;
        const float range = sqrtf((x - uv.x) * (x - uv.x) + (y - uv.y) * (y - uv.y) + Panel::kStandOff * Panel::kStandOff);
        const float2 term = rotate(weights[e], wavenumber * range);
        field.x += term.x / range;
        field.y += term.y / range;
    });

    const float power = field.x * field.x + field.y * field.y;
    meta::static_for<Panel::kPolarisations>([&](auto pol) {
        gain[2 * probe + pol.value] = 10.f * log10f(power * element_gain[pol.value]);
    });
}
