#include "entries.h"

#include "loader.h"
#include "tracked.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NVRTC_INTERNAL_ERROR = 11, LINK_INTERNAL_ERROR = 6 };

static const char *const call_names[CALL_COUNT] = {
#define WRAPPED(name, ...) #name,
    WRAPPED_NVRTC WRAPPED_LINK
#undef WRAPPED
};

/* A process may hold several releases, and what dlsym gives must lead to the one that it was asked of. */
#define EACH_SLOT(X, ...) \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__)
enum { SLOTS = 6, MOST_LIBRARIES = 64 };
static struct library *_Atomic libraries[MOST_LIBRARIES];

#define SLOT_ENTRY(slot, name, work, parameters, ...) \
    static int name##_in_##slot parameters \
    { \
        return on_##work(libraries[slot], CALL_##name, __VA_ARGS__); \
    }
#define WRAPPED(...) EACH_SLOT(SLOT_ENTRY, __VA_ARGS__)
WRAPPED_NVRTC
WRAPPED_LINK
#undef WRAPPED

static void *const slot_entries[CALL_COUNT][SLOTS] = {
#define SLOT_NAME(slot, name) (void *)name##_in_##slot,
#define WRAPPED(name, ...) {EACH_SLOT(SLOT_NAME, name)},
    WRAPPED_NVRTC WRAPPED_LINK
#undef WRAPPED
};

/* nvJitLink also has each call as __nvJitLinkComplete_13_0, for every release so far. */
enum call entries_call_named(const char *name)
{
    bool is_numbered = loader_starts_with(name, "__nvJitLink");
    enum call call = 0;

    if (!is_numbered && !loader_starts_with(name, "nvrtc") && !loader_starts_with(name, "nvJitLink"))
        return CALL_COUNT;
    name += is_numbered ? 2 : 0;
    while (call < CALL_COUNT && !(loader_starts_with(name, call_names[call]) &&
                                  name[strlen(call_names[call])] == (is_numbered ? '_' : '\0')))
        call++;
    return call;
}

static bool is_nvidias(const void *function)
{
    const char *path = loader_path_of(function), *slash = path ? strrchr(path, '/') : NULL;

    return slash && (loader_starts_with(slash, "/libnvrtc") || loader_starts_with(slash, "/libnvJitLink"));
}

/* A linked caller asks for a version of the symbol, which its own library has and a global one may not. */
void *entries_find_real(const char *name, const void *caller)
{
    void *global = loader_dlsym()(RTLD_NEXT, name);
    void *own = loader_precedes_us(caller) ? NULL : loader_find_from(caller, name);

    return own && (!global || (is_nvidias(global) && is_nvidias(own))) ? own : global;
}

static void fill(struct library *library)
{
    for (enum call call = 0; call < CALL_COUNT; call++) {
        char first_spelling[64];

        snprintf(first_spelling, sizeof(first_spelling), "__%s_12_0", call_names[call]);
        void *real = library->handle ? loader_dlsym()(library->handle, call_names[call]) : NULL;
        library->real[call] = real || !library->handle ? real : loader_dlsym()(library->handle, first_spelling);
    }
}

/* The index of the library that holds the function, or -1. */
static int adopt(const void *function)
{
    const char *path = loader_path_of(function);
    void *handle = path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

    for (int slot = 0; handle && slot < MOST_LIBRARIES; slot++) {
        struct library *known = libraries[slot], *fresh = known ? NULL : calloc(1, sizeof(*fresh));

        if (fresh) {
            fresh->handle = handle;
            fresh->path = path[0] == '/' ? strdup(path) : realpath(path, NULL);
            fresh->is_nvidias = fresh->path && is_nvidias(function);
            fill(fresh);
            if (atomic_compare_exchange_strong(&libraries[slot], &known, fresh))
                return slot;
            free(fresh->path);
            free(fresh);
        }
        if (!known || known->handle == handle)
            return known ? slot : -1;
    }
    return -1;
}

void *entries_wrap(enum call call, void *real)
{
    int slot = is_nvidias(real) ? adopt(real) : -1;

    return slot >= 0 && slot < SLOTS && libraries[slot]->real[call] ? slot_entries[call][slot] : real;
}

/* `first` is the call's first argument. A return address misleads after a tail call, so a known handle decides. */
static struct library *library_for(enum call call, const char *name, const void *first, const void *caller)
{
    const struct tracked *tracked = tracked_find(first);

    if (tracked)
        return tracked->library;
    void *real = entries_find_real(name, caller);
    real = real ? real : loader_find_in_any(call < CALL_nvJitLinkCreate ? "libnvrtc.so" : "libnvJitLink", name);
    int slot = adopt(real);
    dlerror();
    return slot < 0 ? NULL : libraries[slot];
}

static const void *handle_behind(void **pointer)
{
    return pointer ? *pointer : NULL;
}

#define FIRST(first, ...) first
#define HANDLE_IN(call, first) \
    _Generic((first), void **: (call) == CALL_nvrtcDestroyProgram || (call) == CALL_nvJitLinkDestroy \
                          ? handle_behind((void **)(first)) \
                          : NULL, \
             void *: (first), default: NULL)
#define EXPORT(symbol, failure, name, work, parameters, ...) \
    EXPORTED int symbol parameters; \
    int symbol parameters \
    { \
        struct library *library = \
            library_for(CALL_##name, #symbol, HANDLE_IN(CALL_##name, FIRST(__VA_ARGS__, 0)), CALLER); \
\
        return library && library->real[CALL_##name] ? on_##work(library, CALL_##name, __VA_ARGS__) : (failure); \
    }

#define WRAPPED(name, ...) EXPORT(name, NVRTC_INTERNAL_ERROR, name, __VA_ARGS__)
WRAPPED_NVRTC /* NOLINT(performance-no-int-to-ptr) */
#undef WRAPPED

/* A program that was built for a later major release calls past us, with all of its calls. */
#define ALIAS(name, major, minor) \
    EXPORTED name##_call __##name##_##major##_##minor __attribute__((alias("__" #name "_" #major "_0")));
#define EXPORT_RELEASES(major, name, ...) \
    EXPORT(__##name##_##major##_0, LINK_INTERNAL_ERROR, name, __VA_ARGS__) \
    ALIAS(name, major, 1) \
    ALIAS(name, major, 2) \
    ALIAS(name, major, 3) \
    ALIAS(name, major, 4) \
    ALIAS(name, major, 5) \
    ALIAS(name, major, 6) \
    ALIAS(name, major, 7) \
    ALIAS(name, major, 8) \
    ALIAS(name, major, 9)
#define WRAPPED(name, ...) \
    EXPORT(name, LINK_INTERNAL_ERROR, name, __VA_ARGS__) \
    EXPORT_RELEASES(12, name, __VA_ARGS__) \
    EXPORT_RELEASES(13, name, __VA_ARGS__)
    WRAPPED_LINK /* NOLINT(bugprone-reserved-identifier) */
#undef WRAPPED
