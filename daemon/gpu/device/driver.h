/* The CUDA driver, loaded at run time so that everything else works without one. */
#pragma once

#include "base/error.h"

#include <cuda.h>

/* Symbols are named with their versions, so that they don't depend on the toolkit that built us. */
#undef cuEventElapsedTime
#undef cuStreamWaitValue32
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDriverGetVersion) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) \
    X(cuModuleLoadData) X(cuModuleGetFunction) X(cuModuleGetGlobal_v2) X(cuLinkCreate_v2) X(cuLinkAddData_v2) \
    X(cuLinkComplete) X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuMemAlloc_v2) X(cuMemHostAlloc) X(cuMemHostGetDevicePointer_v2) X(cuMemcpyHtoD_v2) X(cuMemcpyDtoH_v2) \
    X(cuMemcpyDtoDAsync_v2) X(cuMemsetD8Async) X(cuTexObjectCreate) X(cuStreamCreate) X(cuStreamSynchronize) \
    X(cuStreamWaitValue32_v2) X(cuEventCreate) X(cuEventRecord) X(cuEventElapsedTime) X(cuLaunchKernelEx)
#define REPLAY_FUNCTIONS(X) X(cuModuleUnload) X(cuMemFree_v2) X(cuMemFreeHost) X(cuArray3DCreate_v2) X(cuMemcpy3D_v2)
/* clang-format on */

/* Lives until the process ends. */
struct gpu {
#define DRIVER_POINTER(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_FUNCTIONS(DRIVER_POINTER)
    REPLAY_FUNCTIONS(DRIVER_POINTER)
#undef DRIVER_POINTER
    CUdevice device;
    CUstream stream;
    char name[128];
    int driver_version;
    unsigned arch; /* 90 for sm_90 */
};

/* Both fail with RPC_NO_GPU. Only the second asks the driver for the REPLAY_FUNCTIONS. */
int driver_open(struct gpu *gpu, int ordinal, struct error *err);
int driver_open_for_replay(struct gpu *gpu, int ordinal, struct error *err);
/* Returns 0, or RPC_KERNEL_FAILED with "cannot `action`: the driver's reason". */
int driver_check(const struct gpu *gpu, CUresult result, const char *action, struct error *err);
int driver_attribute(const struct gpu *gpu, CUdevice_attribute attribute);
int driver_function_attribute(const struct gpu *gpu, CUfunction function, CUfunction_attribute attribute);
