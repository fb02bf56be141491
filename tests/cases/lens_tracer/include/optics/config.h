#ifndef OPTICS_CONFIG_H
#define OPTICS_CONFIG_H

#if defined(__CUDACC__)
#  define OPT_FN __device__ inline
#  define OPT_HOT_LOOP _Pragma("unroll")
#else
#  define OPT_FN inline
#  define OPT_HOT_LOOP
#endif

#define OPT_SURFACES 240
#define OPT_FIELDS 4

#endif
