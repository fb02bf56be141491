#include <cub/block/block_scan.cuh>

constexpr int kPrecincts = 128;
constexpr int kMaxCandidates = 32;

template <int Candidates> __global__ void running_totals(const int *votes, int *totals, int candidates)
{
    using scan = cub::BlockScan<int, kPrecincts>;
    __shared__ typename scan::TempStorage scratch;
    int row = (blockIdx.x * kPrecincts + threadIdx.x) * candidates;
#pragma unroll
    for (int c = 0; c < Candidates; ++c) {
        if (c < candidates) {
            int v = votes[row + c];
            scan(scratch).InclusiveSum(v, v);
            totals[row + c] = v;
            __syncthreads();
        }
    }
}

__global__ void turnout(const unsigned *ballot_bits, int *cast)
{
    int precinct = blockIdx.x * blockDim.x + threadIdx.x, n = 0;
#pragma unroll
    for (int w = 0; w < 64; ++w)
        n += __popc(ballot_bits[precinct * 64 + w]);
    cast[precinct] = n;
}

template <int N> static bool launch_for(const int *votes, int *totals, int districts, int candidates)
{
    if (candidates <= N) {
        running_totals<N><<<districts, kPrecincts>>>(votes, totals, candidates);
        return true;
    }
    if constexpr (N < kMaxCandidates)
        return launch_for<N + 1>(votes, totals, districts, candidates);
    return false;
}

bool tally(const int *votes, int *totals, int districts, int candidates)
{
    return launch_for<1>(votes, totals, districts, candidates);
}
