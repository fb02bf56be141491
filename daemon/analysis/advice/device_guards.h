/* The functions of a header that only nvcc can read, and the #ifndef that hides them from files which ask for that.
 */
#pragma once

#include "change/catalog.h"
#include "source/edit.h"

#define DEVICE_GUARD_MACRO "HOST_CODE_ONLY"

/* Appends the kernels and the launching functions of the compile's headers. False if one can't be hidden from it.
 */
bool device_guards_find(struct catalog *catalog, const struct compile *compile, node_list *functions);
/* Appends the functions of headers that the errors of a C++ compile lie in. Returns whether there was a new one. */
bool device_guards_learn(struct catalog *catalog, const struct compile *compile, const char *messages,
                         node_list *functions);

/* Appends the edits for those functions that one of the compiles reads, and their headers' names. */
void device_guards_edit(const struct catalog *catalog, const node_list *functions, const compile_list *compiles,
                        edit_list *edits, struct strings *headers);
