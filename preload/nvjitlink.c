/* nvJitLink's calls. Adding an input may compile it, so a link is with its keeper from the first input on. */
#include "regular_file.h"
#include "tracked.h"

#include <stdlib.h>
#include <string.h>

int on_create_link(struct library *library, enum call call, void **handle, uint32_t count, const char **options)
{
    int status = ((nvJitLinkCreate_call *)library->real[call])(handle, count, options);
    struct tracked *link = status == 0 ? tracked_new(library, *handle) : NULL;

    for (uint32_t i = 0; link && i < count; i++)
        jit_add_string(&link->given, JIT_OPTION, options[i]);
    return status;
}

static void add_file_again(const struct tracked *link, const struct jit_message *step)
{
    const struct jit_field *file = jit_find(step, JIT_INPUT_FILE), *then = jit_find(step, JIT_FILE_CONTENT);
    size_t length;
    char *now = regular_file_read(file->bytes, &length);

    if (!then || jit_field_holds(then, now, length))
        REAL(link->library, nvJitLinkAddFile)((void *)link->handle, file->number, file->bytes);
    else
        REAL(link->library, nvJitLinkAddData)
    ((void *)link->handle, file->number, then->bytes, then->length, file->bytes);
    free(now);
}

/* Brings the real handle up to date, for the calls that are made here from now on. */
static void continue_here(struct tracked *link)
{
    void *handle = (void *)link->handle;

    session_close(link->session);
    link->session = NULL;
    link->is_local = true;
    jit_fini(&link->results);
    for (size_t i = 0; i < link->input_count; i++) {
        const struct jit_field *data = jit_find(&link->inputs[i], JIT_SOURCE);
        const char *name = jit_string(&link->inputs[i], JIT_NAME);

        if (data)
            REAL(link->library, nvJitLinkAddData)(handle, data->number, data->bytes, data->length, name);
        else if (jit_find(&link->inputs[i], JIT_INPUT_FILE))
            add_file_again(link, &link->inputs[i]);
        else
            REAL(link->library, nvJitLinkComplete)(handle);
    }
}

/* A link ends with its first failure, or when it is complete. Takes `step`; false if the call must be made here. */
static bool step_in_job(struct tracked *link, enum jit_call call, struct jit_message *step, int *status)
{
    struct jit_message *inputs = realloc(link->inputs, (link->input_count + 1) * sizeof(*inputs));
    AUTO_JIT struct jit_message reply = {0};

    link->inputs = inputs ? inputs : link->inputs;
    if (jit_find(&link->results, JIT_STOPPED)) { /* To go on would be to do it all here, with no limits. */
        jit_fini(step);
        *status = jit_find(&link->results, JIT_STATUS)->number;
        return true;
    }
    jit_add_all(step, &link->given);
    if (!link->input_count && call == JIT_LINK_ADD)
        link->session = session_take(link->library, SESSION_ANY);
    if (!inputs || !session_ask(link->session, call, step, NULL, NULL, &reply)) {
        jit_fini(step);
        continue_here(link);
        return false;
    }
    link->inputs[link->input_count++] = *step;
    jit_fini(&link->results);
    link->results = reply;
    reply = (struct jit_message){0};
    *status = jit_find(&link->results, JIT_STATUS)->number;
    if (*status != 0 || call == JIT_LINK_COMPLETE) {
        session_release(link->session);
        link->session = NULL;
    }
    return true;
}

/* NULL when the link's calls are made in this process. A null argument is for nvJitLink to refuse, so from such a
 * call on they are. */
static struct tracked *find_job(void *handle, const void *argument)
{
    struct tracked *link = tracked_find(handle);

    if (link && !link->is_local && !argument)
        continue_here(link);
    return link && !link->is_local ? link : NULL;
}

int on_add_data(struct library *library, enum call call, void *handle, int type, const void *bytes, size_t size,
                const char *name)
{
    struct tracked *link = find_job(handle, bytes);
    struct jit_message step = {0};
    int status;

    if (link) {
        jit_add(&step, JIT_SOURCE, type, bytes, size);
        jit_add_string(&step, JIT_NAME, name);
        if (step_in_job(link, JIT_LINK_ADD, &step, &status))
            return status;
    }
    return ((nvJitLinkAddData_call *)library->real[call])(handle, type, bytes, size, name);
}

int on_add_file(struct library *library, enum call call, void *handle, int type, const char *path)
{
    struct tracked *link = find_job(handle, path);
    struct jit_message step = {0};
    int status;

    if (link) {
        size_t length;
        char *content = regular_file_read(path, &length);

        jit_add(&step, JIT_INPUT_FILE, type, path, strlen(path));
        if (content)
            jit_add(&step, JIT_FILE_CONTENT, 0, content, length);
        free(content);
        if (step_in_job(link, JIT_LINK_ADD, &step, &status))
            return status;
    }
    return ((nvJitLinkAddFile_call *)library->real[call])(handle, type, path);
}

int on_complete(struct library *library, enum call call, void *handle)
{
    struct tracked *link = find_job(handle, handle);
    struct jit_message step = {0};
    int status;

    if (link && step_in_job(link, JIT_LINK_COMPLETE, &step, &status))
        return status;
    return ((nvJitLinkComplete_call *)library->real[call])(handle);
}
