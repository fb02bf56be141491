/* Edits as a unified diff. The caller frees the results. */
#pragma once

#include "source/edit.h"

/* patch refuses to write through a file that is a link. */
enum patch_names { NAMES_AS_GIVEN, NAMES_BEHIND_LINKS };

/* Where `patch -p1` must run: `cwd`, or the nearest folder above it that holds every file, since patch refuses
 * "..". */
char *patch_folder(const edit_list *edits, const char *cwd, enum patch_names names);
/* The edits must be settled. Line ends and all other bytes stay as the files have them. */
char *patch_text(const edit_list *edits, const char *folder, enum patch_names names);
