/*
 * The text of a new switch. A guard is a macro before a block: nothing while the switch is off, and with it on, an
 * `if constexpr` that fails with the switch's name where a kernel that was left out would have run.
 */
#pragma once

#include "search/remedies/omission.h"

enum guard_side {
    GUARD_LAUNCHES, /* the kernel isn't instantiated at all, and the host reports it */
    GUARD_KERNEL,   /* the kernel stays as a stub, which works however it is chosen or launched */
};

struct guard {
    enum guard_side side;
    const struct source *source;
    int first, last; /* the tokens that it holds */
    char *condition;
};

/* Owns the conditions. */
typedef VEC(struct guard) guard_list;

/* Both add nothing where they can't guard all that goes. */
bool guards_add_to_launches(guard_list *guards, const struct omission *omission, const struct program *program);
bool guards_add_to_kernel(guard_list *guards, const struct omission *omission);

/* Appends the guards, and the definitions of their macros. `name` is the switch's. */
void guards_edit(const guard_list *guards, const char *name, edit_list *edits);
void guards_fini(guard_list *guards);
