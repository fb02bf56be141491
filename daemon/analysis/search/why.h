/* `why`: from a costly or failed compile to the lines at fault and a fix. It never writes to the user's tree. */
#pragma once

#include "base/error.h"
#include "search/search.h"

/* Tries the fixes on the GPU, and may reorder them and their findings. Gives the original's run, or NULL. */
typedef json_t *fix_judge(struct search *search);

/* Gives the answer, whatever its verdict, or NULL for a question that can't be asked. `judge` may be NULL. */
json_t *why_answer(const struct question *question, fix_judge *judge, struct error *err);
/* The same search, with what `read` makes of it in the place of the answer. */
json_t *why_read(const struct question *question, json_t *(*read)(struct search *search), struct error *err);
