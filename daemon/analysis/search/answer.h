/* What a search knows, as the JSON of `why`. */
#pragma once

#include "search/search.h"

/* The whole answer but for its trigger. */
json_t *answer_json(struct search *search, const char *verdict, const char *summary);
/* {"file", "first", "last", "column", "lines"}: the lines are its text, or the start of it. */
json_t *answer_place(const struct subject *subject, struct place place);
json_t *answer_place_named(struct place place, const char *file);
/* A change as every answer gives it, with the figures of its compile before and after. */
json_t *answer_change(const struct subject *subject, const struct change *change, const struct measurement *before,
                      const struct measurement *after);
