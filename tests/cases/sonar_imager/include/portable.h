#pragma once

#if defined(__CUDACC__)
#define SONAR_FN __device__ inline
#define SONAR_PRAGMA(text) _Pragma(#text)
#else
#define SONAR_FN inline
#define SONAR_PRAGMA(text)
#endif

#define FOR_EACH(i, count) SONAR_PRAGMA(unroll) for (int i = 0; i < (count); ++i)
#define FOR_RANGE(i, count) for (int i = 0; i < (count); ++i)
