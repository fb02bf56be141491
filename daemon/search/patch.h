/* Edits as a unified diff. The caller frees the results. */
#pragma once

#include "search/edit.h"

/* Where `patch -p1` must run: `cwd`, or the nearest folder above it that holds every file, since patch refuses
 * "..". */
char *patch_folder(const edit_list *edits, const char *cwd);
/* The edits must be settled. Line ends and all other bytes stay as the files have them. */
char *patch_text(const edit_list *edits, const char *folder);
