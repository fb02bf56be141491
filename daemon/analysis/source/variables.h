/* What a name within a function was declared as. */
#pragma once

#include "source/source.h"

#define NUMBER_TYPES \
    "bool char short int long unsigned signed float double size_t ptrdiff_t int8_t int16_t int32_t int64_t " \
    "uint8_t uint16_t uint32_t uint64_t"

struct variable {
    int name;       /* where it is declared; NO_TOKEN for a name that the function doesn't declare */
    int first;      /* of its declaration */
    int parameter;  /* its position among the function's, or -1 */
    int dimensions; /* of an array that holds its elements itself */
    bool is_reference, is_pointer;
    bool is_number; /* or an array of them */
    bool is_shared; /* it outlives a call, or other threads see it */
};

/* What the token declares, if it is the name in a declaration of a parameter or a local variable. */
struct variable variable_declared_at(const struct source *source, int name);
/* The declaration in `function`, which may be NULL, that the name at `use` refers to. */
struct variable variable_find(const struct node *function, int use);
/*
 * The fewest dimensions that any class gives a data member with the token's name. It is -1 when none has such a
 * member, or when the name may stand for something outside the object.
 */
int variable_member_dimensions(const struct program *program, const struct source *source, int name);

/* Tokens from `first` to `last`. It is empty when `last` comes before `first`. */
struct span {
    int first, last;
};

/* The parameter or argument at that position in the parentheses at `open`. */
struct span variable_list_item(const struct source *source, int open, int position);
