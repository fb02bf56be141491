/* What `fix` tells of its work: the message of each commit, and a summary for a pull request. */
#pragma once

#include "base/json.h"

/* `before` and `after` are the builds' figures. The caller frees it. */
char *fix_summary_message(const json_t *advice, const json_t *before, const json_t *after, bool was_tested);
/* Prints the result of `fix --json` as Markdown. */
void fix_summary_print(const json_t *result);
