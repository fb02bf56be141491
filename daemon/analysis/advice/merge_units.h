/* The new files of a merge, and the small edits that let their members compile as one. The judge checks the result.
 */
#pragma once

#include "change/catalog.h"
#include "change/change.h"

/* The new file that includes the members. Needs unity_fini. */
struct unity merge_units_write(struct catalog *catalog, const compile_list *members);
/* Appends the members that read the file. */
void merge_units_list_readers(const struct catalog *catalog, const compile_list *members, const char *path,
                              compile_list *readers);
bool merge_units_lacks_guard(struct catalog *catalog, const char *header);
/*
 * Adds the edits that the change's unities need: a guard for each of the `unguarded` headers that one reads twice,
 * and new names for those that clash. Gives sentences on them, which the caller frees, or NULL for none.
 */
char *merge_units_prepare(struct catalog *catalog, const struct strings *unguarded, struct change *change);
