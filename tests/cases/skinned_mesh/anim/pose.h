// What the animation system hands to the renderer each frame.
#pragma once

namespace anim {

constexpr int MaxBones = 768;
constexpr int MaxMorphs = 256;

struct Affine {
    float4 Row[3];
};

struct Camera {
    float4 ViewProjection[4];
    float4 Frustum[6];
};

struct MorphSet {
    float Weight[MaxMorphs];
};

struct Pose {
    Affine Root;
    Affine Bone[MaxBones];
    int BoneCount;
};

}
