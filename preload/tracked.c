#include "tracked.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1021 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tracked *buckets[BUCKETS];

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void guard_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* Takes the lock. */
static struct tracked **place_of(const void *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct tracked **place = &buckets[(uintptr_t)handle % BUCKETS];

    pthread_once(&once, guard_forks);
    lock();
    while (*place && (*place)->handle != handle)
        place = &(*place)->next;
    return place;
}

struct tracked *tracked_new(struct library *library, const void *handle)
{
    struct tracked *fresh = calloc(1, sizeof(*fresh)), **place = place_of(handle);
    bool is_new = fresh && !*place;

    if (is_new) {
        *fresh = (struct tracked){.handle = handle, .library = library, .is_local = !library->is_nvidias};
        *place = fresh;
    }
    unlock();
    if (!is_new)
        free(fresh);
    return is_new ? fresh : NULL;
}

struct tracked *tracked_find(const void *handle)
{
    struct tracked *found = *place_of(handle);

    unlock();
    return found;
}

/* A program's second compile leaves the first's code where it makes none, and doesn't undo what that got to. */
static bool replaces(const struct jit_field *later, const struct jit_field *earlier)
{
    if (later->tag == JIT_UNKNOWN_EXPRESSION || later->tag == JIT_LATE_EXPRESSION)
        return later->number > earlier->number;
    return later->length || later->tag < JIT_PTX;
}

const struct jit_field *tracked_result(const void *handle, enum jit_tag tag)
{
    const struct tracked *tracked = tracked_find(handle);
    const struct jit_field *latest = NULL;

    if (tracked)
        JIT_EACH (field, &tracked->results, tag)
            latest = !latest || replaces(field, latest) ? field : latest;
    return latest;
}

int on_destroy(struct library *library, enum call call, void **handle)
{
    struct tracked **place = place_of(handle ? *handle : NULL), *tracked = *place;

    if (tracked)
        *place = tracked->next;
    unlock();
    if (tracked) {
        session_close(tracked->session);
        for (size_t i = 0; i < tracked->input_count; i++)
            jit_fini(&tracked->inputs[i]);
        free(tracked->inputs);
        jit_fini(&tracked->given);
        jit_fini(&tracked->results);
        free(tracked);
    }
    return ((nvrtcDestroyProgram_call *)library->real[call])(handle);
}

int on_output_size(struct library *library, enum call call, void *handle, enum jit_tag tag, size_t *size)
{
    const struct jit_field *output = size ? tracked_result(handle, tag) : NULL;

    if (!output)
        return ((nvrtcGetPTXSize_call *)library->real[call])(handle, size);
    if (output->number == 0)
        *size = output->length;
    return output->number;
}

int on_output(struct library *library, enum call call, void *handle, enum jit_tag tag, void *bytes)
{
    const struct jit_field *output = bytes ? tracked_result(handle, tag) : NULL;

    if (!output)
        return ((nvrtcGetPTX_call *)library->real[call])(handle, bytes);
    memcpy(bytes, output->bytes, output->length);
    return output->number;
}
