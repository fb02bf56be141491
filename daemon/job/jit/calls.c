#include "jit/calls.h"

#include "base/path.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct output {
    const char *getter;
    enum jit_tag tag;
};

#define OUTPUT(name, tag) {#name, tag},
static const struct output nvrtc_outputs[] = {JIT_NVRTC_OUTPUTS(OUTPUT){0}},
                           link_outputs[] = {JIT_LINK_OUTPUTS(OUTPUT){0}};

/* nvJitLink 12.0 has its calls only under their numbered names. */
static void *find(const struct calls *calls, const char *name)
{
    AUTO_FREE char *numbered = xformat("__%s_12_0", name);
    void *function = dlsym(calls->library, name);

    return function ? function : dlsym(calls->library, numbered);
}

/* -1 for a call that this release lacks. The headers aren't used, since any release may be at hand. */
#define CALL(calls, name, types, ...) \
    __extension__({ \
        int(*function) types = find(calls, name); /* NOLINT(bugprone-macro-parentheses) */ \
        function ? function(__VA_ARGS__) : -1; \
    })

int calls_nvrtc_release(const struct calls *calls)
{
    int major = 0, minor = 0;

    CALL(calls, "nvrtcVersion", (int *, int *), &major, &minor);
    return major * 100 + minor;
}

/* NVRTC opens them by name, which the caller may have made work through its own run path. */
static void load_builtins(const struct calls *calls, const char *path)
{
    int release = calls_nvrtc_release(calls);
    AUTO_FREE char *name = xformat("libnvrtc-builtins%s.so.%d.%d", strstr(path_base(path), ".alt") ? ".alt" : "",
                                   release / 100, release % 100);
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *beside = xformat("%s/%s", folder, name);

    if (release)
        dlopen(beside, RTLD_NOW);
}

bool calls_load(struct calls *calls, const char *path)
{
    if (!calls->library && (calls->library = dlopen(path, RTLD_NOW)))
        load_builtins(calls, path);
    return calls->library;
}

/* Borrows the strings. The caller frees the array. */
static const char **gather(const struct jit_message *request, enum jit_tag tag, int *count)
{
    VEC(const char *) all = {0};

    JIT_EACH (field, request, tag)
        VEC_PUSH(&all, field->bytes);
    *count = (int)all.count;
    return all.at;
}

static void add_outputs(const struct calls *calls, void *handle, const struct output *outputs,
                        struct jit_message *reply)
{
    for (const struct output *output = outputs; output->getter; output++) {
        AUTO_FREE char *sizer = xformat("%sSize", output->getter);
        size_t size = 0;
        int status = CALL(calls, sizer, (void *, size_t *), handle, &size);
        struct jit_field *field = status < 0 ? NULL : jit_add(reply, output->tag, status, NULL, status ? 0 : size);

        if (field && field->length)
            field->number = CALL(calls, output->getter, (void *, void *), handle, field->bytes);
    }
}

static void add_lowered_names(const struct calls *calls, void *program, const struct jit_message *request,
                              struct jit_message *reply)
{
    static const char unknown[] = "ptxwatch asks for no such name";
    const char *lowered;

    JIT_EACH (expression, request, JIT_EXPRESSION) {
        AUTO_TEXT struct text pair = {0};

        if (CALL(calls, "nvrtcGetLoweredName", (void *, const char *, const char **), program, expression->bytes,
                 &lowered) != 0)
            continue;
        text_add(&pair, expression->bytes, expression->length + 1);
        text_puts(&pair, lowered);
        jit_add(reply, JIT_LOWERED, 0, pair.data, pair.length);
    }
    jit_add(reply, JIT_UNKNOWN_EXPRESSION,
            CALL(calls, "nvrtcGetLoweredName", (void *, const char *, const char **), program, unknown, &lowered),
            NULL, 0);
    jit_add(reply, JIT_LATE_EXPRESSION,
            CALL(calls, "nvrtcAddNameExpression", (void *, const char *), program, unknown), NULL, 0);
}

static void add_pch_figures(const struct calls *calls, void *program, struct jit_message *reply)
{
    size_t size = 0;
    int status = CALL(calls, "nvrtcGetPCHHeapSizeRequired", (void *, size_t *), program, &size);

    jit_add(reply, JIT_PCH_REQUIRED, status, &size, sizeof(size));
    jit_add(reply, JIT_PCH_STATUS, CALL(calls, "nvrtcGetPCHCreateStatus", (void *), program), NULL, 0);
}

/* Setting the size throws the precompiled headers away, so it is done only where the caller has done it. */
static void match_pch_heap(struct calls *calls, const struct jit_message *request)
{
    const struct jit_field *heap = jit_find(request, JIT_PCH_HEAP);
    size_t size;

    if (!heap || heap->number == calls->pch_resets)
        return;
    memcpy(&size, heap->bytes, sizeof(size));
    CALL(calls, "nvrtcSetPCHHeapSize", (size_t), size);
    calls->pch_resets = heap->number;
}

struct progress {
    int (*get_ptx_size)(void *, size_t *);
    void *program;
    bool has_ptx;
};

/* NVRTC keeps the PTX before it assembles it. It has this callback from 12.8 on. */
static int note_stage(void *data, void *unused)
{
    struct progress *progress = data;
    size_t size = 0;

    (void)unused;
    if (syscall(SYS_gettid) == getpid() && !progress->has_ptx &&
        progress->get_ptx_size(progress->program, &size) == 0 && size > 1) {
        progress->has_ptx = true;
        prctl(PR_SET_NAME, "ptxas");
    }
    return 0;
}

static void compile(struct calls *calls, const struct jit_message *request, struct jit_message *reply)
{
    int header_count, option_count;
    AUTO_FREE const char **names = gather(request, JIT_HEADER_NAME, &header_count);
    AUTO_FREE const char **headers = gather(request, JIT_HEADER, &header_count);
    AUTO_FREE const char **options = gather(request, JIT_OPTION, &option_count);
    void *program = NULL;

    match_pch_heap(calls, request);
    if (CALL(calls, "nvrtcCreateProgram", (void **, const char *, const char *, int, const char **, const char **),
             &program, jit_string(request, JIT_SOURCE), jit_string(request, JIT_NAME), header_count, headers,
             names) != 0)
        return;
    JIT_EACH (expression, request, JIT_EXPRESSION)
        CALL(calls, "nvrtcAddNameExpression", (void *, const char *), program, expression->bytes);
    struct progress progress = {find(calls, "nvrtcGetPTXSize"), program, .has_ptx = false};
    CALL(calls, "nvrtcSetFlowCallback", (void *, int (*)(void *, void *), void *), program, note_stage, &progress);
    jit_add(reply, JIT_STATUS,
            CALL(calls, "nvrtcCompileProgram", (void *, int, const char **), program, option_count, options), NULL,
            0);
    add_outputs(calls, program, nvrtc_outputs, reply);
    add_lowered_names(calls, program, request, reply);
    add_pch_figures(calls, program, reply);
    CALL(calls, "nvrtcDestroyProgram", (void **), &program);
}

static int take_step(const struct calls *calls, const struct jit_message *request)
{
    const struct jit_field *data = jit_find(request, JIT_SOURCE), *file = jit_find(request, JIT_INPUT_FILE);

    if (data)
        return CALL(calls, "nvJitLinkAddData", (void *, int, const void *, size_t, const char *), calls->link,
                    data->number, data->bytes, data->length, jit_string(request, JIT_NAME));
    if (file)
        return CALL(calls, "nvJitLinkAddFile", (void *, int, const char *), calls->link, file->number, file->bytes);
    return CALL(calls, "nvJitLinkComplete", (void *), calls->link);
}

static void link_step(struct calls *calls, const struct jit_message *request, struct jit_message *reply)
{
    int option_count;
    AUTO_FREE const char **options = gather(request, JIT_OPTION, &option_count);
    int status = calls->link ? 0
                             : CALL(calls, "nvJitLinkCreate", (void **, uint32_t, const char **), &calls->link,
                                    (uint32_t)option_count, options);

    status = status ? status : take_step(calls, request);
    bool has_ended = status != 0 || jit_find(request, JIT_CALL)->number == JIT_LINK_COMPLETE;
    const struct output logs[] = {link_outputs[0], link_outputs[1], {0}};

    jit_add(reply, JIT_STATUS, status, NULL, 0);
    if (calls->link)
        add_outputs(calls, calls->link, has_ended ? link_outputs : logs, reply);
    if (calls->link && has_ended)
        CALL(calls, "nvJitLinkDestroy", (void **), &calls->link);
    calls->link = has_ended ? NULL : calls->link;
}

void calls_perform(struct calls *calls, const struct jit_message *request, struct jit_message *reply)
{
    const struct jit_field *call = jit_find(request, JIT_CALL);

    prctl(PR_SET_NAME, call->number == JIT_COMPILE ? "nvrtc" : "nvjitlink");
    if (calls_load(calls, call->bytes))
        (call->number == JIT_COMPILE ? compile : link_step)(calls, request, reply);
    prctl(PR_SET_NAME, "ptxwatchd");
}
