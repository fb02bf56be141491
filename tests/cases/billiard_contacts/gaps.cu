#include "shapes.cuh"

__global__ void count_balls(const body *bodies, int n, int *balls)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && cuda::std::holds_alternative<ball>(bodies[i]))
        atomicAdd(balls, 1);
}

__global__ void bounding_gaps(const body *bodies, const int2 *pairs, float *gaps, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const body &first = bodies[pairs[i].x], &second = bodies[pairs[i].y];
    gaps[i] = cuda::std::visit([](const auto &a, const auto &b) { return gap(a.bounds(), b.bounds()); }, first, second);
}
