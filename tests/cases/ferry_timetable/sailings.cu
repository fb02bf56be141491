#include "schema.cuh"

__global__ void find_changes(const sailing *published, const sailing *planned, int n, bool *changed, bool *brought_forward)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    changed[i] = !same_row(published[i], planned[i]);
    brought_forward[i] = planned[i].departs < published[i].departs;
}
