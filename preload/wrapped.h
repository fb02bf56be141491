/* The calls that we stand in for, and the copies of NVRTC and nvJitLink that they lead to. */
#pragma once

#include "protocol/jit_wire.h"

#include <stdatomic.h>

#define WRAPPED_OUTPUT(X, name, tag) \
    X(name##Size, output_size, (void *handle, size_t *size), handle, tag, size) \
    X(name, output, (void *handle, void *bytes), handle, tag, bytes)
#define WRAPPED_OUTPUT_OF(name, tag) WRAPPED_OUTPUT(WRAPPED, name, tag)

/* WRAPPED(name, the on_ function that does the work, its parameters, that function's arguments...) */
#define WRAPPED_NVRTC \
    WRAPPED(nvrtcCreateProgram, create_program, \
            (void **handle, const char *source, const char *name, int count, const char *const *headers, \
             const char *const *names), \
            handle, source, name, count, headers, names) \
    WRAPPED(nvrtcDestroyProgram, destroy, (void **handle), handle) \
    WRAPPED(nvrtcAddNameExpression, add_expression, (void *handle, const char *text), handle, text) \
    WRAPPED(nvrtcSetFlowCallback, set_callback, (void *handle, flow_callback *callback, void *payload), handle, \
            callback, payload) \
    WRAPPED(nvrtcCompileProgram, compile, (void *handle, int count, const char *const *options), handle, count, \
            options) \
    WRAPPED(nvrtcGetLoweredName, lowered_name, (void *handle, const char *text, const char **lowered), handle, \
            text, lowered) \
    WRAPPED(nvrtcGetPCHCreateStatus, pch_status, (void *handle), handle) \
    WRAPPED(nvrtcGetPCHHeapSizeRequired, pch_required, (void *handle, size_t *size), handle, size) \
    WRAPPED(nvrtcSetPCHHeapSize, set_pch_heap, (size_t size), size) \
    JIT_NVRTC_OUTPUTS(WRAPPED_OUTPUT_OF)
#define WRAPPED_LINK \
    WRAPPED(nvJitLinkCreate, create_link, (void **handle, uint32_t count, const char **options), handle, count, \
            options) \
    WRAPPED(nvJitLinkDestroy, destroy, (void **handle), handle) \
    WRAPPED(nvJitLinkAddData, add_data, \
            (void *handle, int type, const void *bytes, size_t size, const char *name), handle, type, bytes, size, \
            name) \
    WRAPPED(nvJitLinkAddFile, add_file, (void *handle, int type, const char *path), handle, type, path) \
    WRAPPED(nvJitLinkComplete, complete, (void *handle), handle) \
    JIT_LINK_OUTPUTS(WRAPPED_OUTPUT_OF)

typedef int flow_callback(void *payload, void *unused);

enum call {
#define WRAPPED(name, ...) CALL_##name,
    WRAPPED_NVRTC WRAPPED_LINK
#undef WRAPPED
        CALL_COUNT
};

/* The real functions' types. */
#define WRAPPED(name, work, parameters, ...) typedef int name##_call parameters;
WRAPPED_NVRTC
WRAPPED_LINK
#undef WRAPPED

/* The real calls that go together for some caller. The object stays loaded, and this never moves. */
struct library {
    void *handle;
    char *path;
    bool is_nvidias; /* all are in NVIDIA's shared library, and none in a wrapper or a statically linked copy */
    void *real[CALL_COUNT];
    atomic_int pch_resets; /* how often the program has set the size of the PCH heap */
};

#define REAL(library, name) ((name##_call *)(library)->real[CALL_##name])

/* Each stands for the library's `call`, which exists. */
int on_destroy(struct library *library, enum call call, void **handle);
int on_output_size(struct library *library, enum call call, void *handle, enum jit_tag tag, size_t *size);
int on_output(struct library *library, enum call call, void *handle, enum jit_tag tag, void *bytes);

int on_create_program(struct library *library, enum call call, void **handle, const char *source, const char *name,
                      int count, const char *const *headers, const char *const *names);
int on_add_expression(struct library *library, enum call call, void *handle, const char *text);
int on_set_callback(struct library *library, enum call call, void *handle, flow_callback *callback, void *payload);
int on_compile(struct library *library, enum call call, void *handle, int count, const char *const *options);
int on_lowered_name(struct library *library, enum call call, void *handle, const char *text, const char **lowered);
int on_pch_status(struct library *library, enum call call, void *handle);
int on_pch_required(struct library *library, enum call call, void *handle, size_t *size);
int on_set_pch_heap(struct library *library, enum call call, size_t size);

int on_create_link(struct library *library, enum call call, void **handle, uint32_t count, const char **options);
int on_add_data(struct library *library, enum call call, void *handle, int type, const void *bytes, size_t size,
                const char *name);
int on_add_file(struct library *library, enum call call, void *handle, int type, const char *path);
int on_complete(struct library *library, enum call call, void *handle);
