/*
 * Spreading a source's instantiations over several files. Each new file defines a macro and includes the source, in
 * which that macro chooses what is compiled, so no code is written twice.
 */
#pragma once

#include "search/forks.h"
#include "search/search.h"

/* Owns everything in it. */
struct split_plan {
    edit_list edits;             /* of the source; settled */
    struct strings files, texts; /* of the new sources */
};

/* False when no split that can be written would shorten the longest file enough. Needs split_plan_fini either way.
 */
bool split_plan_make(struct split_plan *plan, const struct family *family, const struct search *search);
void split_plan_fini(struct split_plan *plan);
