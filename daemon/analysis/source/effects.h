/*
 * What a stretch of code may write to, through all that it calls. It goes by tokens and names, so it errs on one
 * side: whatever it can't follow may write anywhere.
 */
#pragma once

#include "source/variables.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^="

/* A set of things outside a function's own variables. The bits after these two are its parameters. */
typedef uint64_t reach;
enum { REACH_ANYWHERE = 1, REACH_THIS = 2, MOST_REACHED_PARAMETERS = 32 };
#define REACH_PARAMETER(position) ((reach)4 << (position))

/* Code of one function that is looked at. Tokens that are 0 play no part. */
struct stretch {
    const struct program *program;
    const struct source *source;
    const struct node *function;
    int watched;        /* the name of a variable that counts as anywhere */
    int born;           /* so do the variables declared before this token, but for plain numbers */
    bool numbers_count; /* and those too */
    int last_store;     /* an assignment that comes after all reading, and so doesn't count */

    /* Results. */
    int root;              /* the name of the variable that an expression last led to */
    bool may_keep_address; /* a variable that could hold an address was declared or written */
};

/* What the tokens may write to. */
reach effects_of(struct stretch *stretch, struct span code);
/* Where the object that an expression names lies, after following that many pointers. */
reach effects_locate(struct stretch *stretch, struct span expression, int pointers);
/* Where the object lies that the call with its name at `name` gives `callee` as `part`: `this` or a parameter. */
reach effects_locate_argument(struct stretch *stretch, int name, const struct node *callee, reach part);
/* Whether the token assigns to, increments or decrements what comes before it. */
bool effects_is_store(const struct source *source, int at);
