/* NVRTC's calls. Those before the compile are also made in this process, where NVRTC checks their arguments. */
#include "loader.h"
#include "tracked.h"

#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 1, BUILTINS_NOT_LOADED = 7 };

int on_create_program(struct library *library, enum call call, void **handle, const char *source, const char *name,
                      int count, const char *const *headers, const char *const *names)
{
    int status = ((nvrtcCreateProgram_call *)library->real[call])(handle, source, name, count, headers, names);
    struct tracked *program = status == 0 ? tracked_new(library, *handle) : NULL;

    if (!program || program->is_local)
        return status;
    jit_add_string(&program->given, JIT_SOURCE, source);
    jit_add_string(&program->given, JIT_NAME, name);
    program->is_local = !source;
    for (int i = 0; i < count; i++) {
        program->is_local |= !names[i] || !headers[i];
        jit_add_string(&program->given, JIT_HEADER_NAME, names[i]);
        jit_add_string(&program->given, JIT_HEADER, headers[i]);
    }
    return status;
}

int on_add_expression(struct library *library, enum call call, void *handle, const char *text)
{
    const struct jit_field *late = text ? tracked_result(handle, JIT_LATE_EXPRESSION) : NULL;

    if (late && late->number)
        return late->number;
    int status = ((nvrtcAddNameExpression_call *)library->real[call])(handle, text);
    struct tracked *program = status == 0 ? tracked_find(handle) : NULL;
    if (program)
        jit_add_string(&program->given, JIT_EXPRESSION, text);
    return status;
}

int on_set_callback(struct library *library, enum call call, void *handle, flow_callback *callback, void *payload)
{
    int status = ((nvrtcSetFlowCallback_call *)library->real[call])(handle, callback, payload);
    struct tracked *program = status == 0 ? tracked_find(handle) : NULL;

    if (program) {
        program->callback = callback;
        program->payload = payload;
    }
    return status;
}

int on_set_pch_heap(struct library *library, enum call call, size_t size)
{
    int status = ((nvrtcSetPCHHeapSize_call *)library->real[call])(size);

    library->pch_resets += status == 0;
    return status;
}

static bool is_for_pch(const char *option)
{
    option += strspn(option, " -");
    return loader_starts_with(option, "pch") || loader_starts_with(option, "create-pch") ||
           loader_starts_with(option, "use-pch");
}

static bool compile_as_job(struct tracked *program, int count, const char *const *options,
                           struct jit_message *reply)
{
    struct library *library = program->library;
    AUTO_JIT struct jit_message request = {0};
    enum session_kind kind = SESSION_ANY;

    jit_add_all(&request, &program->given);
    for (int i = 0; i < count; i++) {
        if (!options[i])
            return false;
        jit_add_string(&request, JIT_OPTION, options[i]);
        kind = is_for_pch(options[i]) ? SESSION_WITH_PCH : kind;
    }
    if (kind == SESSION_WITH_PCH) {
        int (*get_size)(size_t *) = (int (*)(size_t *))loader_dlsym()(library->handle, "nvrtcGetPCHHeapSize");
        size_t size = 0;

        if (get_size && get_size(&size) == 0)
            jit_add(&request, JIT_PCH_HEAP, library->pch_resets, &size, sizeof(size));
    }
    struct session *session = session_take(library, kind);
    bool is_done = session_ask(session, JIT_COMPILE, &request, program->callback, program->payload, reply);
    session_release(session);
    /* The builtins may lie where only this process finds them. A callback can cancel even the shortest compile. */
    return is_done && jit_find(reply, JIT_STATUS)->number != BUILTINS_NOT_LOADED &&
           !(program->callback && program->callback(program->payload, NULL));
}

int on_compile(struct library *library, enum call call, void *handle, int count, const char *const *options)
{
    struct tracked *program = tracked_find(handle);
    AUTO_JIT struct jit_message reply = {0};

    if (program && !program->is_local && count >= 0 && (options || !count) &&
        compile_as_job(program, count, options, &reply)) {
        jit_add_all(&program->results, &reply);
        if (!program->results.is_broken)
            return jit_find(&reply, JIT_STATUS)->number;
    }
    if (program) {
        program->is_local = true;
        jit_fini(&program->results);
    }
    return ((nvrtcCompileProgram_call *)library->real[call])(handle, count, options);
}

/* A copy, since `results` moves with each compile. NULL when memory has run out. */
static const char *lend(struct tracked *program, const char *text)
{
    for (const struct lent_name *name = program->lent_names; name; name = name->next)
        if (strcmp(name->text, text) == 0)
            return name->text;
    struct lent_name *name = malloc(sizeof(*name) + strlen(text) + 1);
    if (!name)
        return NULL;
    memcpy(name->text, text, strlen(text) + 1);
    name->next = program->lent_names;
    program->lent_names = name;
    return name->text;
}

int on_lowered_name(struct library *library, enum call call, void *handle, const char *text, const char **lowered)
{
    const struct jit_field *unknown = text && lowered ? tracked_result(handle, JIT_UNKNOWN_EXPRESSION) : NULL;
    struct tracked *program = tracked_find(handle);
    const char *latest = NULL;

    if (!unknown)
        return ((nvrtcGetLoweredName_call *)library->real[call])(handle, text, lowered);
    JIT_EACH (pair, &program->results, JIT_LOWERED)
        if (strcmp(pair->bytes, text) == 0)
            latest = pair->bytes + strlen(text) + 1;
    if (!latest)
        return unknown->number;
    *lowered = lend(program, latest);
    return *lowered ? 0 : OUT_OF_MEMORY;
}

int on_pch_status(struct library *library, enum call call, void *handle)
{
    const struct jit_field *status = tracked_result(handle, JIT_PCH_STATUS);

    return status ? status->number : ((nvrtcGetPCHCreateStatus_call *)library->real[call])(handle);
}

int on_pch_required(struct library *library, enum call call, void *handle, size_t *size)
{
    const struct jit_field *required = size ? tracked_result(handle, JIT_PCH_REQUIRED) : NULL;

    if (!required)
        return ((nvrtcGetPCHHeapSizeRequired_call *)library->real[call])(handle, size);
    if (required->number == 0)
        memcpy(size, required->bytes, sizeof(*size));
    return required->number;
}
