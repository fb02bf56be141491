/* Programs find the toolkit by asking where a call of NVRTC lies. For a stand-in, they learn of the real call. */
#include "entries.h"
#include "loader.h"

#include <dlfcn.h>

typedef int dladdr_call(const void *address, Dl_info *info);
typedef int dladdr1_call(const void *address, Dl_info *info, void **extra, int flags);

static dladdr_call *_Atomic next_dladdr;
static dladdr1_call *_Atomic next_dladdr1;

/* Later, the lookups could clear an error that the program has yet to fetch from dlerror. */
static __attribute__((constructor)) void look_up_next(void)
{
    if (next_dladdr)
        return;
    next_dladdr1 = (dladdr1_call *)loader_dlsym()(RTLD_NEXT, "dladdr1");
    next_dladdr = (dladdr_call *)loader_dlsym()(RTLD_NEXT, "dladdr");
}

static const void *real_address(const void *address, const void *caller)
{
    Dl_info ours;

    look_up_next(); /* Other libraries' constructors run before ours. */
    if (!loader_is_ours(address))
        return address;
    const void *real = entries_unwrap(address);
    if (!real && next_dladdr(address, &ours) && ours.dli_saddr == address)
        real = library_find_linked(ours.dli_sname, caller);
    return real ? real : address;
}

EXPORTED int dladdr(const void *address, Dl_info *info)
{
    address = real_address(address, CALLER);
    return next_dladdr(address, info);
}

EXPORTED int dladdr1(const void *address, Dl_info *info, void **extra_info, int flags)
{
    address = real_address(address, CALLER);
    return next_dladdr1(address, info, extra_info, flags);
}
