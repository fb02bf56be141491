#include "unseen.h"

#include "loader.h"
#include "notes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef char *getenv_call(const char *name);

static getenv_call *next_getenv(void)
{
    static getenv_call *_Atomic next;

    if (!next)
        next = (getenv_call *)loader_dlsym()(RTLD_NEXT, "getenv");
    return next;
}

/* Later, the lookup could clear an error that the program has yet to fetch from dlerror. */
static __attribute__((constructor)) void look_up_early(void)
{
    next_getenv();
}

static bool is_of_toolkit(const char *program)
{
    return strcmp(program, "cicc") == 0 || strcmp(program, "cudafe++") == 0 || strcmp(program, "nvlink") == 0;
}

static __attribute__((noinline)) void note_object(const void *caller, atomic_flag *is_noted)
{
    const char *notes = next_getenv()(LAUNCH_NOTES_VARIABLE), *object = loader_path_of(caller);
    struct note note;
    int saved_errno = errno;

    /* The toolkit's own programs have the same front end and optimiser. */
    if (!notes || !object || is_of_toolkit(program_invocation_short_name) || atomic_flag_test_and_set(is_noted))
        return;
    char *path = realpath(object[0] ? object : "/proc/self/exe", NULL);
    if (path && note_begin(&note, LAUNCH_UNSEEN, path))
        note_finish(&note, notes);
    free(path);
    errno = saved_errno;
}

/* NVRTC's front end, which is EDG's, reads this variable as each compile begins. */
EXPORTED char *getenv(const char *name)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;

    if (loader_starts_with(name, "EDG_BASE"))
        note_object(CALLER, &is_noted);
    return next_getenv()(name);
}

void unseen_note_nvvm(void *handle, const char *name)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    void *function = loader_dlsym()(handle, name);

    if (function)
        note_object(function, &is_noted);
}
