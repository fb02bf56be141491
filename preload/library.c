#include "library.h"

#include "loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct library *_Atomic libraries[MOST_LIBRARIES];

static const char *const call_names[CALL_COUNT] = {
#define WRAPPED(name, ...) #name,
    WRAPPED_NVRTC WRAPPED_LINK
#undef WRAPPED
};

/* nvJitLink also has each call as __nvJitLinkComplete_13_0, for every release so far. */
static bool is_numbered(const char *symbol)
{
    return loader_starts_with(symbol, "__nvJitLink");
}

enum call library_call_named(const char *symbol)
{
    const char *name = is_numbered(symbol) ? symbol + 2 : symbol;
    enum call call = 0;

    if (!loader_starts_with(name, "nvrtc") && !loader_starts_with(name, "nvJitLink"))
        return CALL_COUNT;
    while (call < CALL_COUNT && !(loader_starts_with(name, call_names[call]) &&
                                  name[strlen(call_names[call])] == (is_numbered(symbol) ? '_' : '\0')))
        call++;
    return call;
}

/* A Python wheel may add eight hex digits to the name. Any other addition is a wrapper's. */
static bool is_named(const char *file, const char *stem)
{
    const char *rest = loader_starts_with(file, stem) ? file + strlen(stem) : "";

    return rest[0] == '.' || (rest[0] == '-' && strspn(rest + 1, "0123456789abcdef") == 8);
}

bool library_is_nvidias(const void *function)
{
    const char *path = loader_path_of(function), *slash = path ? strrchr(path, '/') : NULL;

    return slash && (is_named(slash + 1, "libnvrtc") || is_named(slash + 1, "libnvJitLink"));
}

/* A linked caller asks for a version of the symbol, which its own library has and a global one may not. */
void *library_find_linked(const char *symbol, const void *caller)
{
    void *global = loader_dlsym()(RTLD_NEXT, symbol);
    void *own = loader_precedes_us(caller) ? NULL : loader_find_from(caller, symbol);

    return own && (!global || (library_is_nvidias(global) && library_is_nvidias(own))) ? own : global;
}

void *library_find(struct scope scope, const char *symbol)
{
    void *found = loader_dlsym()(scope.handle, symbol);

    if (!loader_is_ours(found))
        return found;
    return library_find_linked(symbol, scope.handle == RTLD_DEFAULT ? scope.caller : (void *)library_find);
}

static bool is_for_links(enum call call)
{
    return call >= CALL_nvJitLinkCreate;
}

static void fill_from_object(struct library *library)
{
    for (enum call call = 0; call < CALL_COUNT; call++) {
        char first_spelling[64];

        snprintf(first_spelling, sizeof(first_spelling), "__%s_12_0", call_names[call]);
        void *real = loader_dlsym()(library->handle, call_names[call]);
        library->real[call] = real ? real : loader_dlsym()(library->handle, first_spelling);
    }
}

/*
 * A library of the user's may wrap some of the calls, and fetch the real ones with RTLD_NEXT. If it comes before
 * us, it gets ours. If it comes after us, its calls go past us to the real handle, so the compile must be made in
 * this process.
 */
static void add_wrappers(struct library *library, struct scope scope, const char *symbol)
{
    enum call named = library_call_named(symbol);
    const char *release = is_numbered(symbol) ? strchr(symbol + 2, '_') : "";
    bool is_in_nvidias = library->is_nvidias;

    for (enum call call = 0; call < CALL_COUNT; call++) {
        char spelling[64];

        if (is_for_links(call) != is_for_links(named))
            continue;
        snprintf(spelling, sizeof(spelling), "%s%s%s", release[0] ? "__" : "", call_names[call], release);
        void *found = library_find(scope, spelling);
        if (found && loader_precedes_us(found))
            found = library_find_linked(spelling, scope.caller);
        if (found && (!is_in_nvidias || !library_is_nvidias(found))) {
            library->real[call] = found;
            library->is_nvidias = false;
        }
    }
}

/* Gives its index, or that of an equal one, or -1. */
static int enter(struct library *fresh)
{
    for (int index = 0; index < MOST_LIBRARIES; index++) {
        struct library *known = NULL;

        if (atomic_compare_exchange_strong(&libraries[index], &known, fresh) ||
            memcmp(known->real, fresh->real, sizeof(fresh->real)) == 0)
            return index;
    }
    return -1;
}

int library_adopt(struct scope scope, const char *symbol, const void *real)
{
    const char *path = loader_path_of(real);
    void *handle = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    struct library *fresh = handle ? calloc(1, sizeof(*fresh)) : NULL;

    if (!fresh)
        return -1;
    fresh->handle = handle;
    fresh->path = path[0] == '/' ? strdup(path) : realpath(path, NULL);
    fresh->is_nvidias = fresh->path && library_is_nvidias(real);
    fill_from_object(fresh);
    add_wrappers(fresh, scope, symbol);
    int index = enter(fresh);
    if (index < 0 || libraries[index] != fresh) {
        dlclose(handle);
        free(fresh->path);
        free(fresh);
    }
    return index;
}
