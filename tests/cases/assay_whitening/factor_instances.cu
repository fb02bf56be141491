#include "cholesky.cuh"

namespace assay {

// One instance for each marker panel that the instruments report.
template __global__ void factor<float, 2>(float *, int);
template __global__ void factor<float, 3>(float *, int);
template __global__ void factor<float, 4>(float *, int);
template __global__ void factor<float, 5>(float *, int);
template __global__ void factor<float, 6>(float *, int);
template __global__ void factor<float, 8>(float *, int);
template __global__ void factor<double, 2>(double *, int);
template __global__ void factor<double, 3>(double *, int);
template __global__ void factor<double, 4>(double *, int);
template __global__ void factor<double, 28>(double *, int);
template __global__ void factor<double, 5>(double *, int);
template __global__ void factor<double, 6>(double *, int);
template __global__ void factor<double, 7>(double *, int);
template __global__ void factor<double, 8>(double *, int);

}
