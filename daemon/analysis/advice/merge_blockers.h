/* What keeps files from being compiled as one, and the small edits that remove it. The judge checks the result. */
#pragma once

#include "change/catalog.h"
#include "change/change.h"

/* Enters the names that the program's one file defines. */
void merge_blockers_enter_names(const struct program *program, struct table *names);
/* Appends those of its names that are among `names` already. False if other files may use one of them. */
bool merge_blockers_list_clashes(const struct table *names, const struct program *program, struct strings *clashes);
/* Appends the members that read the file. */
void merge_blockers_list_readers(const struct catalog *catalog, const compile_list *members, const char *path,
                                 compile_list *readers);
bool merge_blockers_lacks_guard(struct catalog *catalog, const char *header);
/*
 * Adds the edits that the change's unities need: a guard for each of the `unguarded` headers that one reads twice,
 * and new names for those that clash. Gives a sentence on them, which the caller frees, or NULL for none.
 */
char *merge_blockers_remove(struct catalog *catalog, const struct strings *unguarded, struct change *change);
