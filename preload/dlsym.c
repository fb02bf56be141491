/* The dlsym of every process under `ptxwatch exec`. It gives our stand-ins, and hides the symbols that we export.
 */
#include "entries.h"
#include "loader.h"
#include "unseen.h"

#include <dlfcn.h>

static __attribute__((noinline)) void *look_up(void *handle, const char *name, const void *caller)
{
    struct scope scope = {handle, caller};

    if (!loader_dlsym()(handle, name))
        return NULL;
    void *found = library_find(scope, name);
    if (!found) {
        loader_dlsym()(RTLD_NEXT, name); /* It fails, and leaves the reason for dlerror. */
        return NULL;
    }
    found = entries_wrap(scope, name, found);
    dlerror();
    return found;
}

/* Whether a search from the caller on would find our stand-in, with nothing behind it. */
static __attribute__((noinline)) bool would_find_only_ours(const char *name, const void *caller)
{
    return loader_precedes_us(caller) && !loader_dlsym()(RTLD_NEXT, name);
}

/* glibc reads RTLD_NEXT and RTLD_DEFAULT from the return address, so the last call must compile to a jump. */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name)
{
    enum call call = library_call_named(name);

    if (handle != RTLD_NEXT && loader_starts_with(name, "nvvmCompileProgram"))
        unseen_note_nvvm(handle, name);
    if (call != CALL_COUNT && handle != RTLD_NEXT)
        return look_up(handle, name, CALLER);
    if (call != CALL_COUNT && would_find_only_ours(name, CALLER))
        return NULL;
    return loader_dlsym()(handle, name);
}
