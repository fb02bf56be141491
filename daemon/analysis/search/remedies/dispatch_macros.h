/* The macros that a project tests in and around its dispatch, and the flag that would turn each the other way. */
#pragma once

#include "search/forks.h"

/* Owns its strings. */
struct dispatch_macro {
    char *name;
    char *flag, *removed; /* to add to the command, or to take out of it; the other is NULL */
    struct place place;   /* of its #if */
};
typedef VEC(struct dispatch_macro) dispatch_macro_list;

/* These are guesses, and a compile says whether one leaves out any kernel. */
void dispatch_macros_find(const struct family *family, const struct subject *subject, const struct unit *unit,
                          dispatch_macro_list *macros);
void dispatch_macros_fini(dispatch_macro_list *macros);
