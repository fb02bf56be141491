// Shades a G-buffer with as many material lobes as the frame budget allows.
#include "meta/type_list.hpp"

namespace lobe {

template <int Cost, int Merit, int Sharpness> struct phong {
    static constexpr int cost = Cost, merit = Merit;

    static __device__ float eval(float cosine) {
        float response = cosine;
#pragma unroll
        for (int i = 0; i < Sharpness; ++i) response *= response;
        return response * (0.01f * Merit);
    }
};

struct diffuse : phong<2, 30, 0> {};
struct specular : phong<3, 29, 3> {};
struct clearcoat : phong<4, 28, 6> {};
struct sheen : phong<5, 24, 2> {};
struct subsurface : phong<2, 23, 5> {};
struct rim : phong<3, 22, 1> {};
struct glint : phong<4, 18, 4> {};
struct fuzz : phong<5, 17, 0> {};
struct iridescence : phong<2, 16, 3> {};
struct haze : phong<3, 12, 6> {};
struct retro : phong<4, 11, 2> {};
struct velvet : phong<5, 10, 5> {};
struct dust : phong<2, 6, 1> {};
struct wetness : phong<3, 5, 4> {};
struct flake : phong<4, 4, 0> {};

using basic = meta::list<diffuse, specular, rim>;
using all = meta::list<diffuse, specular, clearcoat, sheen, subsurface, rim, glint, fuzz,
                       iridescence, haze, retro, velvet, dust, wetness, flake>;

}  // namespace lobe

using preview_material = meta::best_sublist<6, lobe::basic>::type;

using hero_material = meta::best_sublist<9, lobe::all>::type;

template <class... Lobes> __device__ float respond(meta::list<Lobes...>, float cosine) {
    return (0.0f + ... + Lobes::eval(cosine));
}

__global__ void shade(const float4* normals, float* radiance, float3 light) {
    const int px = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 n = normals[px];
    const float cosine = __saturatef(n.x * light.x + n.y * light.y + n.z * light.z);
    radiance[px] = n.w > 0.5f ? respond(hero_material{}, cosine) : respond(preview_material{}, cosine);
}
