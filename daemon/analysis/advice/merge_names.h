/* Names that several files of a unit each have for themselves, and the new ones that tell them apart. */
#pragma once

#include "change/catalog.h"
#include "source/edit.h"

/* Gives, for each member, the names that it must give up. Needs merge_names_free. */
struct strings *merge_names_find_clashes(struct catalog *catalog, const compile_list *members);
void merge_names_free(struct strings *clashes, size_t count);
/* Appends each array of dynamic shared memory in the compile's files: its name, a space, and its declaration. */
void merge_names_list_shared_arrays(struct catalog *catalog, const struct compile *compile, struct strings *arrays);
/* Whether a demangled name is, or lies within, something that the source itself defines. */
bool merge_names_is_own(const struct program *program, const char *demangled);
/* The name with its file's after it, in the name's own case. The caller frees it. */
char *merge_names_new_name(const struct source *source, const char *name);
/* Whether a new name would leave a line too long, arguments out of line, or a comment with the old one.
 */
bool merge_names_is_untidy(const struct source *source, const char *name);
void merge_names_rename(const struct source *source, const char *name, edit_list *edits);
