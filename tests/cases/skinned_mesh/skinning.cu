// Morph targets and linear blend skinning for a character mesh.
#include "anim/pose.h"

static __device__ float Dot(float4 A, float4 B) { return A.x * B.x + A.y * B.y + A.z * B.z + A.w * B.w; }

static __device__ float4 operator*(const anim::Affine& M, float4 P)
{
    return make_float4(Dot(M.Row[0], P), Dot(M.Row[1], P), Dot(M.Row[2], P), 1.0f);
}

__global__ void ApplyMorphs(float4* Vertices, const float* Offsets, anim::MorphSet Morphs)
{
    const int V = blockIdx.x * blockDim.x + threadIdx.x;
    for (int M = 0; M < anim::MaxMorphs; ++M)
        Vertices[V].z += Morphs.Weight[M] * Offsets[V * anim::MaxMorphs + M];
}

__global__ void SkinVertices(const float4* Vertices,
                             const int* Joints,
                             const float* Weights,
                             const anim::Camera View,
                             const anim::Pose Current,
                             float4* Clip)
{
    const int V = blockIdx.x * blockDim.x + threadIdx.x;
    float4 P = make_float4(0.0f, 0.0f, 0.0f, 1.0f);
#pragma unroll
    for (int I = 0; I < 4; ++I)
    {
        const float4 Moved = Current.Bone[Joints[4 * V + I]] * Vertices[V];
        P.x += Weights[4 * V + I] * Moved.x;
        P.y += Weights[4 * V + I] * Moved.y;
        P.z += Weights[4 * V + I] * Moved.z;
    }
    P = Current.Root * P;
    const float4* Rows = View.ViewProjection;
    Clip[V] = make_float4(Dot(Rows[0], P), Dot(Rows[1], P), Dot(Rows[2], P), Dot(Rows[3], P));
}
