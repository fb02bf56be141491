#include "source/library_switches.h"

const struct library_switch library_switches[LIBRARY_SWITCH_COUNT] = {
    {SWITCH_SHRINKS_CODE, "CCCL_AVOID_SORT_UNROLL", "thread_sort.cuh block_merge_sort.cuh",
     .explanation = "CCCL_AVOID_SORT_UNROLL tells CUB to keep the loops of its sorts rolled."},
    {SWITCH_SHRINKS_CODE, "THRUST_FORCE_64_BIT_OFFSET_TYPE", "thrust/",
     .explanation = "Thrust builds each kernel for 32-bit and for 64-bit sizes; THRUST_FORCE_64_BIT_OFFSET_TYPE "
                    "keeps the second alone.",
     .check_first = "Small inputs then run other kernels, with 64-bit offsets. Check their speed, and that every "
                    "file of the program which uses Thrust gets the same definition."},
    {SWITCH_SHRINKS_CODE, "EIGEN_UNROLLING_LIMIT=0", "Eigen/",
     .explanation = "EIGEN_UNROLLING_LIMIT tells Eigen to keep its loops rolled."},
    {SWITCH_TRIMS_HEADERS, "_CG_LIMIT_INCLUDED_DEPENDENCIES", "cooperative_groups", "cuda::",
     .explanation =
         "Cooperative groups bring in much of libcu++, for overloads that take its barriers and atomics."},
    {SWITCH_TRIMS_HEADERS, "CCCL_DISABLE_FP16_SUPPORT CCCL_DISABLE_BF16_SUPPORT", "thrust/ cub/ cuda/",
     "__half half2 bfloat16 fp16 bf16 fp8 Half",
     .explanation = "Thrust, CUB and libcu++ bring in the headers of every small floating-point type, whether or "
                    "not the code has one."},
    {SWITCH_TRIMS_HEADERS, "CCCL_DISABLE_NVTX", "thrust/ cub/", "nvtx",
     .explanation = "Thrust and CUB bring in NVTX, to mark each algorithm's range for a profiler.",
     .check_first = "Nsight Systems then shows no range for those algorithms. Check that nobody needs them."},
};
