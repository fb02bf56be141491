#include "loader.h"

#include "old_glibc.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

dlsym_call *loader_dlsym(void)
{
    static dlsym_call *_Atomic next;

    if (!next)
        next = (dlsym_call *)dlvsym(RTLD_NEXT, "dlsym", OLD_GLIBC);
    return next;
}

bool loader_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *string == *prefix)
        string++, prefix++;
    return !*prefix;
}

/* A search of the loaded objects, by an address in one or else by the start of its file name. */
struct search {
    ElfW(Addr) address;
    const char *prefix;
    const char *path;
    int position;
};

static int visit(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    const char *slash = strrchr(object->dlpi_name, '/');
    bool is_found = search->prefix && slash && loader_starts_with(slash + 1, search->prefix);

    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        is_found |= !search->prefix && segment->p_type == PT_LOAD &&
                    search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    search->path = is_found ? object->dlpi_name : NULL;
    search->position++;
    return is_found;
}

/* dladdr would read all the object's symbols, of which PyTorch has many. */
static struct search locate(const void *address)
{
    struct search search = {.address = (ElfW(Addr))address};

    dl_iterate_phdr(visit, &search);
    return search;
}

const char *loader_path_of(const void *address)
{
    return locate(address).path;
}

bool loader_is_ours(const void *address)
{
    return loader_path_of(address) == loader_path_of((void *)locate);
}

bool loader_is_for_this_user(void)
{
    struct stat link;

    /* Not geteuid, which fakeroot answers for. */
    return old_glibc_stat(AT_FDCWD, loader_path_of((void *)locate), &link, AT_SYMLINK_NOFOLLOW) == 0 &&
           link.st_uid == (uid_t)syscall(SYS_geteuid);
}

bool loader_precedes_us(const void *address)
{
    return locate(address).position < locate((void *)locate).position;
}

static void *find_in(const char *path, const char *name)
{
    void *handle = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? loader_dlsym()(handle, name) : NULL;

    if (handle)
        dlclose(handle);
    return loader_is_ours(found) ? NULL : found;
}

void *loader_find_from(const void *address, const char *name)
{
    return find_in(loader_path_of(address), name);
}

void *loader_find_in_any(const char *prefix, const char *name)
{
    struct search search = {.prefix = prefix};

    dl_iterate_phdr(visit, &search);
    return find_in(search.path, name);
}
