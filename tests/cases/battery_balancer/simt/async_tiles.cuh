#pragma once
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/complex>
#include <cuda/std/mdspan>

namespace simt {

namespace cg = cooperative_groups;

template <class T> using spectrum_tile = cuda::std::mdspan<cuda::std::complex<T>, cuda::std::dextents<int, 2>>;

template <class T> __device__ void stage(spectrum_tile<T> to, spectrum_tile<T> from, cuda::barrier<cuda::thread_scope_block> &ready)
{
    cuda::memcpy_async(cg::this_thread_block(), to.data_handle(), from.data_handle(), to.size() * 2 * sizeof(T), ready);
}

template <class T> __device__ void stage(T *to, const T *from, cuda::pipeline<cuda::thread_scope_thread> &pipe)
{
    pipe.producer_acquire();
    cuda::memcpy_async(to, from, sizeof(T), pipe);
    pipe.producer_commit();
}

template <class T> __device__ T tile_power(cuda::std::complex<T> z)
{
    return cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), cuda::std::norm(z), cg::plus<T>());
}

}
