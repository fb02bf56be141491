#include <cub/device/device_select.cuh>

#include "flow.cuh"

struct is_sampled {
    const flow_key *flows;
    unsigned threshold;
    __device__ bool operator()(int packet) const { return flow_crc(flows[packet]) < threshold; }
};

__global__ void ip_checksums(const unsigned short *headers, unsigned short *sums, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned sum = 0;
#pragma unroll
    for (int k = 0; k < 30; ++k)
        sum += headers[i * 30 + k];
    sum = (sum & 0xffff) + (sum >> 16);
    sums[i] = ~(sum + (sum >> 16));
}

cudaError_t sample(void *tmp, size_t &bytes, const int *packets, int *kept, int *count, int n, is_sampled rule)
{
    return cub::DeviceSelect::If(tmp, bytes, packets, kept, count, n, rule);
}
