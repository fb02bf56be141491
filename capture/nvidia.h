/* The driver and CUPTI, found at run time, so that this library needs nothing but glibc. */
#pragma once

#include <cupti.h>
#include <stdbool.h>

/* Drivers have these from CUDA 12.4 on. They are declared here so that an older toolkit can build the library. */
CUresult cuFuncGetName(const char **name, CUfunction function);
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes);
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *bytes);

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxSynchronize) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuStreamGetCtx) X(cuStreamIsCapturing) \
    X(cuKernelGetFunction) X(cuKernelGetParamInfo) X(cuFuncGetParamInfo) X(cuFuncGetName) X(cuFuncGetModule) \
    X(cuFuncGetAttribute) X(cuModuleGetGlobal_v2) X(cuMemGetAddressRange_v2) X(cuMemcpyDtoH_v2) X(cuMemcpy3D_v2) \
    X(cuTexObjectGetResourceDesc) X(cuTexObjectGetTextureDesc) X(cuArray3DGetDescriptor_v2)
#define CUPTI_FUNCTIONS(X) \
    X(cuptiSubscribe) X(cuptiEnableCallback) X(cuptiGetResultString) X(cuptiActivityEnable) \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityGetNextRecord) X(cuptiActivityFlushAll)
/* clang-format on */

extern struct nvidia {
#define NVIDIA_POINTER(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_FUNCTIONS(NVIDIA_POINTER)
    CUPTI_FUNCTIONS(NVIDIA_POINTER)
#undef NVIDIA_POINTER
} nvidia;

/* Loads both, and subscribes to CUPTI. When that fails, the recorder is told why. */
bool nvidia_subscribe(CUpti_CallbackFunc callback, CUpti_SubscriberHandle *subscriber);
