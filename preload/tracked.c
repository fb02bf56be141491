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

static __attribute__((constructor)) void guard_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* Takes the lock, which the caller gives back. */
static struct tracked **place_of(const void *handle)
{
    struct tracked **place = &buckets[(uintptr_t)handle % BUCKETS];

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
    } else if (*place) { /* A wrapper of the user's has made it through us, and must see the later calls too. */
        (*place)->library = library;
        (*place)->is_local = true;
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

/* When a program is compiled again, NVRTC keeps each output that it doesn't make anew, and still counts the program
 * as compiled if the second compile fails. */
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
    int status = ((nvrtcDestroyProgram_call *)library->real[call])(handle); /* It may still point into `inputs`. */
    if (tracked) {
        session_close(tracked->session);
        for (size_t i = 0; i < tracked->input_count; i++)
            jit_fini(&tracked->inputs[i]);
        free(tracked->inputs);
        for (struct lent_name *name = tracked->lent_names, *next; name; name = next) {
            next = name->next;
            free(name);
        }
        jit_fini(&tracked->given);
        jit_fini(&tracked->results);
        free(tracked);
    }
    return status;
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
