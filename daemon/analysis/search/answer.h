/* What a search knows, as the JSON of `why`. */
#pragma once

#include "search/search.h"

/* The whole answer but for its trigger. */
json_t *answer_build(struct search *search, const char *verdict, const char *summary);
/* {"file", "first", "last", "column", "lines"}: the lines are its text, or the start of it. */
json_t *answer_place(const struct subject *subject, struct place place);
json_t *answer_place_named(struct place place, const char *file);
/* Adds "patch", "patch_dir" and "flags" for a variant. */
void answer_add_change(const struct subject *subject, const struct variant *variant, json_t *object);
