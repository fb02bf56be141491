/* The dlsym of every process under `ptxwatch exec`. */
#include "loader.h"

#include <dlfcn.h>

/* glibc reads RTLD_NEXT and RTLD_DEFAULT from the return address, so the call must compile to a jump. */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name)
{
    return loader_dlsym()(handle, name);
}
