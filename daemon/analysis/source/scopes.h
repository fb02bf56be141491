/* The namespaces of a file, which the tree of nodes leaves out. */
#pragma once

#include "source/source.h"

struct scope {
    int open, close; /* its braces */
    char *name;      /* with those around it, as in "a::b::"; an unnamed one adds nothing */
    bool is_unnamed; /* it, or one around it */
    size_t outer;    /* the index of the one around it */
};

/* By their opening braces, after one for the whole file. Owns the names. */
typedef VEC(struct scope) scope_list;

void scopes_read(const struct source *source, scope_list *scopes);
/* The innermost one that holds the token. */
const struct scope *scopes_around(const scope_list *scopes, int token);
void scopes_fini(scope_list *scopes);
#define AUTO_SCOPES __attribute__((cleanup(scopes_fini)))
