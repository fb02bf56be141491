#include <cstdint>

#include <cub/device/device_merge_sort.cuh>

enum class key_type { integer, hash, real, timestamp, duration, money };
enum class timestamp : int64_t {};
enum class duration : int64_t {};
enum class cents : int64_t {};

// Keys are canonical (no negative zero, no NaN) and 8 bytes wide.
struct grouping {
    key_type type;
    void *keys;
    int *rows;
    int count;
    void *scratch;
    size_t scratch_bytes;
};

__global__ void mark_heads(const uint64_t *keys, unsigned *heads, int count)
{
    int word = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = 0;
#pragma unroll
    for (int k = 0; k < 32; ++k) {
        int i = word * 32 + k;
        bits |= unsigned(i < count && (i == 0 || keys[i] != keys[i - 1])) << k;
    }
    heads[word] = bits;
}

template <class Key> static cudaError_t group_as(grouping &g)
{
    return cub::DeviceMergeSort::StableSortPairs(g.scratch, g.scratch_bytes, static_cast<Key *>(g.keys), g.rows,
                                                 g.count, cuda::std::less<Key>{});
}

// Makes equal keys adjacent; the order of the groups is unspecified.
cudaError_t group_rows(grouping &g)
{
    switch (g.type) {
    case key_type::integer: return group_as<int64_t>(g);
    case key_type::hash: return group_as<uint64_t>(g);
    case key_type::real: return group_as<double>(g);
    case key_type::timestamp: return group_as<timestamp>(g);
    case key_type::duration: return group_as<duration>(g);
    case key_type::money: return group_as<cents>(g);
    }
    return cudaErrorInvalidValue;
}
