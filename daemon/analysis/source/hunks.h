/* The differences between two versions of a file, as edits that turn the new one back into the old. */
#pragma once

#include "source/edit.h"

struct hunk {
    int first_line, last_line; /* in the new version; a deletion is at the line before it */
    struct edit undo;
};

/* Owns the edits' texts. */
typedef VEC(struct hunk) hunk_list;

/* Appends to `hunks`. Differences in line ends alone are none. */
void hunks_compare(const struct text *old, const struct source *source, hunk_list *hunks);
void hunks_fini(hunk_list *hunks);
