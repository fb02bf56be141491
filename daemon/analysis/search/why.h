/* `why`: from a costly or failed compile to the lines at fault and a fix. It never writes to the user's tree. */
#pragma once

#include "base/error.h"
#include "search/search.h"

/* Tries the fixes on the GPU, and may reorder them and their findings. Gives the original's run, or NULL. */
typedef json_t *fix_runner(struct search *search);

/* Gives the answer, whatever its verdict, or NULL for a question that can't be asked. `run_fixes` may be NULL. */
json_t *why_answer(const struct question *question, fix_runner *run_fixes, struct error *err);
/* A search for the cause of a job's time or memory, within a question about its build. Lends `read` the finished
 * search, whose fixes aren't judged yet. */
int why_search(struct prober *prober, const struct job *job, void (*read)(struct search *search, void *data),
               void *data, struct error *err);
