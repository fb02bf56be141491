#include "loader.h"

#include <dlfcn.h>
#include <stdatomic.h>

dlsym_call *loader_dlsym(void)
{
    static dlsym_call *_Atomic next;

    if (!next)
        next = (dlsym_call *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return next;
}
