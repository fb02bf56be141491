#pragma once

#define HOLO_STR(x) #x
#if defined(__CUDA_ARCH__)
#  define HOLO_UNROLL _Pragma("unroll")
#  define HOLO_UNROLL_BY(n) _Pragma(HOLO_STR(unroll n))
#else
#  define HOLO_UNROLL
#  define HOLO_UNROLL_BY(n)
#endif
#define HOLO_FN __host__ __device__ __forceinline__

#ifndef HOLO_APERTURE
#  define HOLO_APERTURE 16
#endif
