/* What changed since the last cheap build of the same file. */
#pragma once

#include "search/search.h"

/* {"job_id", "kind": "edit" | "flags" | "toolkit", "places", "flags", "explanation"}, or null. */
json_t *trigger_find(struct search *search);
