#include "shapes.cuh"

namespace phys {

__global__ void contact_forces(const shape *shapes, const float3 *centres, const int2 *pairs, const contact_law *laws, int count,
                               float *force)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    int2 pair = pairs[i];
    float3 p = centres[pair.x], q = centres[pair.y];
    float distance = norm3df(q.x - p.x, q.y - p.y, q.z - p.z);
    float3 axis = {(q.x - p.x) / distance, (q.y - p.y) / distance, (q.z - p.z) / distance};

    force[i] = cuda::std::visit(
        [&](const auto &a, const auto &b, const auto &law) { return law.push(fmaxf(0.0f, a.reach(axis) + b.reach(axis) - distance)); },
        shapes[pair.x], shapes[pair.y], laws[i]);
}

}
