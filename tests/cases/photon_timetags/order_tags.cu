#include <cub/block/block_radix_sort.cuh>

#include "tuning.h"

template <class Tuning> __global__ void __launch_bounds__(Tuning::threads) order_frame(unsigned long long *picoseconds, unsigned *pixels)
{
    constexpr int items = Tuning::items;
    using radix = cub::BlockRadixSort<unsigned long long, Tuning::threads, items, unsigned>;
    extern __shared__ __align__(16) unsigned char arena[];

    size_t start = size_t(blockIdx.x) * FRAME + threadIdx.x;
    unsigned long long when[items];
    unsigned where[items];
    for (int k = 0; k < items; ++k) {
        when[k] = picoseconds[start + k * Tuning::threads];
        where[k] = pixels[start + k * Tuning::threads];
    }

    radix(*reinterpret_cast<typename radix::TempStorage *>(arena)).SortBlockedToStriped(when, where);

    for (int k = 0; k < items; ++k) {
        picoseconds[start + k * Tuning::threads] = when[k];
        pixels[start + k * Tuning::threads] = where[k];
    }
}

template __global__ void order_frame<default_tuning>(unsigned long long *, unsigned *);
