#include <cstdint>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

#include "tuning.h"

namespace kmer {

using namespace tuning;

__global__ void canonicalise(std::uint64_t *words, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    std::uint64_t r = __brevll(~words[i]);
    r = (r >> 1 & 0x5555555555555555) | (r & 0x5555555555555555) << 1;
    words[i] = min(words[i], r >> (64 - 2 * word_length));
}

__global__ void __launch_bounds__(block_threads) sort_bucket(std::uint64_t *words, std::uint32_t *reads)
{
    using Sort = cub::BlockRadixSort<std::uint64_t, block_threads, words_per_thread, std::uint32_t>;
    __shared__ Sort::TempStorage storage;

    int base = blockIdx.x * bucket_size + threadIdx.x;
    std::uint64_t word[words_per_thread];
    std::uint32_t read[words_per_thread];
    cub::LoadDirectStriped<block_threads>(0, words + base, word);
    cub::LoadDirectStriped<block_threads>(0, reads + base, read);

    Sort(storage).SortBlockedToStriped(word, read, 0, 2 * word_length);

    cub::StoreDirectStriped<block_threads>(0, words + base, word);
    cub::StoreDirectStriped<block_threads>(0, reads + base, read);
}

}
