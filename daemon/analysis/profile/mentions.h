/* Where the user's files name something. The trace has names and no lines, so this is how its spans find theirs. */
#pragma once

#include "source/source.h"

struct mention {
    const struct source *source;
    int token;
    int next; /* of the same word, or -1 */
};

/* Borrows the program. */
struct mentions {
    const struct program *program;
    struct table first; /* by word */
    VEC(struct mention) all;
};

void mentions_init(struct mentions *mentions, const struct program *program);
void mentions_fini(struct mentions *mentions);
/* The user's function or class for a name such as "ns::Class::method", or NULL. */
const struct node *mentions_definition(const struct mentions *mentions, const char *name);
/*
 * The line that uses such a name within `scope`, or anywhere when that is NULL; or no place. `ordinal` picks among
 * several, and wraps round.
 */
struct place mentions_find(const struct mentions *mentions, const char *name, const struct node *scope,
                           size_t ordinal);
