/* What a search knows, as the JSON of `why`. */
#pragma once

#include "search/search.h"

/* The whole answer but for its sink and trigger. */
json_t *answer_build(struct search *search, const char *verdict, const char *summary);
/* The figures of a record that a fix is judged by. */
json_t *answer_figures(const json_t *record);
/* Adds "patch", "patch_dir" and "flags" for a variant. */
void answer_add_change(const struct subject *subject, const struct variant *variant, json_t *object);
