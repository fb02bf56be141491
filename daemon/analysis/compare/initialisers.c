#include "compare/initialisers.h"

#include <string.h>

/* The starts of the symbols in libstdc++ and libc that change nothing but the memory that they are given. */
static const char *const quiet_prefixes[] = {"_Znw",
                                             "_Zna",
                                             "_Zdl",
                                             "_Zda",
                                             "_ZTI",
                                             "_ZTV",
                                             "_ZNSa",
                                             "_ZNSs",
                                             "_ZNKSs",
                                             "_ZNSirs",
                                             "_ZStrs",
                                             "_ZNSt7__cxx11",
                                             "_ZNKSt7__cxx11",
                                             "_ZNSt8__detail",
                                             "_ZNKSt8__detail",
                                             "_ZNSt6localeC",
                                             "_ZNSt6localeD",
                                             "_ZNSt6localeaS",
                                             "_ZNKSt6locale",
                                             "_ZNSt5ctype",
                                             "_ZNKSt5ctype",
                                             "_ZNKSt9basic_ios",
                                             "_ZNSt11regex_error",
                                             "_ZNSt13runtime_error",
                                             "_ZSt9use_facet",
                                             "_ZSt11_Hash_bytes",
                                             "_ZSt18_Rb_tree",
                                             "_ZSt29_Rb_tree",
                                             "__cxa_guard_"};
#define QUIET_SYMBOLS \
    "memcpy memmove memset memcmp memchr strlen strcmp strchr _Unwind_Resume __gxx_personality_v0 __dso_handle " \
    "__dynamic_cast __libc_single_threaded __stack_chk_fail __stack_chk_guard __cxa_atexit __cxa_bad_cast " \
    "__cxa_allocate_exception __cxa_free_exception __cxa_throw __cxa_rethrow __cxa_begin_catch __cxa_end_catch " \
    "__cxa_pure_virtual _GLOBAL_OFFSET_TABLE_"
/* Each also has forms for float and long double. They may set errno, which no program reads at its start. */
#define MATHS_FUNCTIONS \
    "pow sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh floor " \
    "ceil round fmod fmin fmax hypot"
/* The standard library's own inline variables, which are tables and caches. */
static const char *const library_prefixes[] = {"_ZZNSt", "_ZZNKSt", "_ZGVZNSt", "_ZGVZNKSt", "DW.ref."};

static bool is_quiet(const char *symbol)
{
    bool has_suffix = ends_with(symbol, "f") || ends_with(symbol, "l");

    return among(symbol, QUIET_SYMBOLS) || among(symbol, MATHS_FUNCTIONS) ||
           (has_suffix && bytes_among(symbol, strlen(symbol) - 1, MATHS_FUNCTIONS)) ||
           starts_with_any(symbol, quiet_prefixes, COUNT(quiet_prefixes)) ||
           (starts_with(symbol, "_ZSt") && strstr(symbol, "__throw_"));
}

/* What an initialiser gets at. */
struct effects {
    size_t locals, shared, guards; /* variables: of this file, inline, and the flags that guard the latter */
    bool is_observed;
};

static void add_effect(struct effects *effects, const struct piece *piece, const struct table *reached)
{
    if (piece->kind == PIECE_EXTERNAL)
        effects->is_observed |= !is_quiet(piece->name);
    if (piece->kind != PIECE_VARIABLE || starts_with_any(piece->name, library_prefixes, COUNT(library_prefixes)))
        return;
    effects->is_observed |= piece->linkage == LINKAGE_STRONG || table_get(reached, &piece, sizeof(piece)) ||
                            (piece->linkage == LINKAGE_WEAK && starts_with(piece->name, "_ZZ"));
    ++*(piece->linkage == LINKAGE_LOCAL    ? &effects->locals
        : starts_with(piece->name, "_ZGV") ? &effects->guards
                                           : &effects->shared);
}

/*
 * Every file that uses an inline variable initialises it, so one may be filled alone. Beside a second variable, it
 * may be a registry that the second adds itself to.
 */
bool initialisers_is_unobserved(const struct piece *function, const struct table *reached)
{
    VEC(const struct piece *) open = {0};
    struct effects effects = {0};
    struct table seen = {0};

    VEC_PUSH(&open, function);
    while (open.count && !effects.is_observed) {
        const struct piece *piece = open.at[--open.count];

        if (table_get(&seen, &piece, sizeof(piece)))
            continue;
        table_set(&seen, &piece, sizeof(piece), &seen);
        add_effect(&effects, piece, reached);
        VEC_EACH (reference, &piece->references)
            VEC_PUSH(&open, reference->target);
    }
    free(open.at);
    table_fini(&seen);
    return !effects.is_observed && effects.shared == effects.guards && effects.shared <= !effects.locals;
}
