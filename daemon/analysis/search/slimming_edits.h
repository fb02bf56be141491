/* A slimming as a patch. */
#pragma once

#include "search/slimming.h"

/* The macro by which the source opts out of the guarded declarations; other files stay as they are. The caller
 * frees it. */
char *slimming_guard_name(const struct slimming *slimming);
char *slimming_guard_name_for(const char *header_path);
void slimming_edit(const struct slimming *slimming, const struct header_costs *costs, edit_list *edits);
