/* What changed since the last cheap build of the same file. */
#pragma once

#include "search/search.h"

/* {"job_id", "kind": "edit" | "flags" | "toolkit", "places", "flags", "explanation"}, or null. */
json_t *trigger_find(struct search *search);
/* For a regression, which is a question with a kernel or a commit, sets the search's trigger before anything else
 * takes the budget. */
void trigger_find_first(struct search *search);
