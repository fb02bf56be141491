/*
 * What the library in a captured program and its recorder say to each other, over a Unix stream socket. Each
 * message is a header and `length` bytes. Both ends come from one release, so none of this is a promise to anyone.
 *
 * The library sends notes at any time. After WIRE_BEFORE or WIRE_AFTER the program stands still, and the library
 * answers each request with one WIRE_REPLY, until it gets WIRE_RESUME.
 */
#pragma once

#include <cuda.h>
#include <stdint.h>

#define WIRE_SOCKET_VARIABLE "PTXWATCH_CAPTURE_SOCKET" /* an abstract socket's name */
#define WIRE_SKIP_VARIABLE "PTXWATCH_CAPTURE_SKIP"     /* launches of each kernel to let pass first */
#define WIRE_NAMES_VARIABLE "PTXWATCH_CAPTURE_NAMES"   /* 1 when only the kernels' names and times are wanted */
#define WIRE_CUPTI_VARIABLE "PTXWATCH_CUPTI"           /* files to try, separated by colons */

enum { WIRE_MOST_PARAMETER_BYTES = 32768 };

enum wire_kind {
    /* Notes. */
    WIRE_TROUBLE,     /* text: why nothing more can be captured in this process */
    WIRE_CODE,        /* a cubin that was loaded */
    WIRE_CREATED,     /* `value` is an address or a handle; a wire_object */
    WIRE_DESTROYED,   /* the same */
    WIRE_KERNEL_TIME, /* a wire_kernel_time, then the symbol */
    WIRE_LAUNCH_TIME, /* `value` is a launch's id; its nanoseconds as a uint64_t */
    WIRE_BEFORE,      /* `value` is the launch's id; a wire_launch, a uint32_t size for each parameter, their bytes,
                         and the symbol */
    WIRE_AFTER,       /* `value` is the launch's CUresult */
    WIRE_REPLY,       /* `value` is a CUresult; what was asked for */

    /* Requests. */
    WIRE_SETTLE,   /* wait until the GPU is idle */
    WIRE_READ,     /* `value` is an address; the count of bytes as a uint64_t */
    WIRE_RANGE,    /* `value` is an address; gives the wire_range around it */
    WIRE_VARIABLE, /* a name in the kernel's module, with its NUL; gives its wire_range */
    WIRE_TEXTURE,  /* `value` is a handle; gives a wire_texture */
    WIRE_TEXELS,   /* `value` is the handle of a texture on an array; the bytes in a row as a uint64_t */
    WIRE_RESUME,   /* `value` says whether WIRE_AFTER is wanted */
};

struct wire_header {
    uint64_t kind, value, length;
};

enum wire_object_kind {
    WIRE_DEVICE_MEMORY,
    WIRE_MAPPED_MEMORY,
    WIRE_HOST_MEMORY,
    WIRE_TEXTURE_OBJECT,
    WIRE_SURFACE
};

struct wire_object {
    uint64_t kind, bytes;
};

struct wire_range {
    uint64_t address, bytes;
};

struct wire_kernel_time {
    uint64_t launches, graph_launches, nanoseconds;
};

struct wire_launch {
    uint32_t grid[3], block[3], cluster[3], shared_bytes, is_cooperative;
    int32_t function_cluster[3]; /* what the function requires, by its source or by cuFuncSetAttribute */
    int32_t carveout, registers;
    uint32_t parameter_count, arch;
    char device[128];
};

struct wire_texture {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampling;
    CUDA_ARRAY3D_DESCRIPTOR array;
};
