#include "jit/calls.h"

#include "base/files.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "jit/stage_name.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

#define STACK_BYTES ((size_t)2 * GIB)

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

/* NVRTC opens its builtins by name alone. The caller may find them through its own run path, which we lack. */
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
    jit_add(reply, JIT_STATUS,
            CALL(calls, "nvrtcCompileProgram", (void *, int, const char **), program, option_count, options), NULL,
            0);
    add_outputs(calls, program, nvrtc_outputs, reply);
    add_lowered_names(calls, program, request, reply);
    add_pch_figures(calls, program, reply);
    CALL(calls, "nvrtcDestroyProgram", (void **), &program);
}

/* What the input file held when the program added it, if it holds that no longer, as may be after an eviction. */
static const struct jit_field *lost_content(const struct jit_message *request)
{
    const struct jit_field *then = jit_find(request, JIT_FILE_CONTENT);
    AUTO_TEXT struct text now = {0};

    if (then)
        files_read(jit_string(request, JIT_INPUT_FILE), (int64_t)then->length, &now, &(struct error){0});
    return then && !jit_field_holds(then, now.data, now.length) ? then : NULL;
}

static int take_step(const struct calls *calls, const struct jit_message *request)
{
    const struct jit_field *file = jit_find(request, JIT_INPUT_FILE);
    const struct jit_field *data = file ? lost_content(request) : jit_find(request, JIT_SOURCE);

    if (data)
        return CALL(calls, "nvJitLinkAddData", (void *, int, const void *, size_t, const char *), calls->link,
                    file ? file->number : data->number, data->bytes, data->length,
                    file ? file->bytes : jit_string(request, JIT_NAME));
    if (file)
        return CALL(calls, "nvJitLinkAddFile", (void *, int, const char *), calls->link, file->number, file->bytes);
    return CALL(calls, "nvJitLinkComplete", (void *), calls->link);
}

/* nvJitLink keeps pointers to what it is given, such as the names for its log, so the link works from a copy. */
static const struct jit_message *keep_for_link(struct calls *calls, const struct jit_message *request)
{
    VEC_PUSH(&calls->link_requests, (struct jit_message){0});
    struct jit_message *copy = &calls->link_requests.at[calls->link_requests.count - 1];
    jit_add_all(copy, request);
    return copy;
}

static void end_link(struct calls *calls)
{
    if (calls->link)
        CALL(calls, "nvJitLinkDestroy", (void **), &calls->link);
    calls->link = NULL;
    VEC_EACH (request, &calls->link_requests)
        jit_fini(request);
    calls->link_requests.count = 0;
}

static void link_step(struct calls *calls, const struct jit_message *given, struct jit_message *reply)
{
    const struct jit_message *request = keep_for_link(calls, given);

    if (request->is_broken) {
        end_link(calls);
        return;
    }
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
    if (has_ended)
        end_link(calls);
}

struct call_arguments {
    struct calls *calls;
    const struct jit_message *request;
    struct jit_message *reply;
};

static void *perform(void *data)
{
    const struct call_arguments *arguments = data;
    const struct jit_field *call = jit_find(arguments->request, JIT_CALL);

    stage_name_set(call->number == JIT_COMPILE ? "nvrtc" : "nvjitlink");
    if (calls_load(arguments->calls, call->bytes))
        (call->number == JIT_COMPILE ? compile : link_step)(arguments->calls, arguments->request, arguments->reply);
    stage_name_set("ptxwatchd");
    return NULL;
}

/* Deeply nested code needs a deep stack, which the caller may have given its thread or fibre. Only what is used of
 * ours costs memory, but all of it counts against `ulimit -v`. */
static size_t choose_stack_bytes(void)
{
    struct rlimit addresses;

    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur / 8 < STACK_BYTES ? addresses.rlim_cur / 8
                                                                                         : STACK_BYTES;
}

void calls_perform(struct calls *calls, const struct jit_message *request, struct jit_message *reply)
{
    struct call_arguments arguments = {calls, request, reply};
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, choose_stack_bytes());
    if (pthread_create(&thread, &attributes, perform, &arguments) == 0)
        pthread_join(thread, NULL);
    else /* A small machine may refuse that much. */
        perform(&arguments);
    pthread_attr_destroy(&attributes);
}
