#include "phase_space.cuh"

// The mixed second derivatives of the distribution at each probe, for the collision operator's diagnostics.
__global__ void mixed_derivatives(const float *data, const vlasov::cell *probes, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    vlasov::distribution f(data);
    vlasov::all_mixed(f, probes[i], out + i * vlasov::RANK * vlasov::RANK, cuda::std::make_index_sequence<vlasov::RANK * vlasov::RANK>{});
}
