#include "entries.h"

#include "loader.h"
#include "tracked.h"

#include <dlfcn.h>

enum { NVRTC_INTERNAL_ERROR = 11, LINK_INTERNAL_ERROR = 6 };

/* A process may hold several releases, and what dlsym gives must lead to the one that it was asked of. */
#define EACH_SLOT(X, ...) \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__)
enum { SLOTS = 6 };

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

void *entries_wrap(struct scope scope, const char *symbol, void *real)
{
    enum call call = library_call_named(symbol);
    int slot = library_is_nvidias(real) ? library_adopt(scope, symbol, real) : -1;

    if (slot < 0 || slot >= SLOTS || !libraries[slot]->is_nvidias || !libraries[slot]->real[call])
        return real;
    /* Where the caller could also have named the call, the two addresses are equal, as they are without us. */
    void *exported = loader_dlsym()(RTLD_DEFAULT, symbol);
    if (loader_is_ours(exported) && loader_precedes_us(scope.caller) &&
        library_adopt((struct scope){RTLD_DEFAULT, scope.caller}, symbol,
                      library_find_linked(symbol, scope.caller)) == slot)
        return exported;
    return slot_entries[call][slot];
}

void *entries_unwrap(const void *address)
{
    for (enum call call = 0; call < CALL_COUNT; call++)
        for (int slot = 0; slot < SLOTS; slot++)
            if (slot_entries[call][slot] == address)
                return libraries[slot]->real[call];
    return NULL;
}

/* `first` is the call's first argument. A return address misleads after a tail call, so a known handle decides. */
static struct library *library_for(enum call call, const char *symbol, const void *first, const void *caller)
{
    const struct tracked *tracked = tracked_find(first);

    if (tracked)
        return tracked->library;
    void *real = library_find_linked(symbol, caller);
    real = real ? real : loader_find_in_any(call < CALL_nvJitLinkCreate ? "libnvrtc.so" : "libnvJitLink", symbol);
    int index = library_adopt((struct scope){RTLD_DEFAULT, caller}, symbol, real);
    dlerror();
    return index < 0 ? NULL : libraries[index];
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

/* nvJitLink's header names each call by its release. A later major release has none of these names, and so goes
 * unwatched as a whole. */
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
