#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

// At most 32 candidates for each user.
struct shortlists {
    float *score;
    long long *item;
    const int *offset;
    int entries, users;
};

__global__ void score_candidates(const float *user, const float *item, float *score)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float dot = 0;
#pragma unroll
    for (int k = 0; k < 128; ++k)
        dot += user[blockIdx.x * 128 + k] * item[i * 128 + k];
    score[i] = dot;
}

cudaError_t best_score(void *tmp, size_t &bytes, const shortlists &s, float *best)
{
    return cub::DeviceReduce::Max(tmp, bytes, s.score, best, s.entries);
}

// Orders each user's candidates, best first.
cudaError_t rank_candidates(void *tmp, size_t &bytes, const shortlists &s, shortlists &ranked)
{
    return cub::DeviceSegmentedSort::StableSortPairsDescending(tmp, bytes, s.score, ranked.score, s.item, ranked.item,
                                                               s.entries, s.users, s.offset, s.offset + 1);
}
