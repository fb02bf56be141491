/* The answer of `check`, for a terminal, a pull request and a code scanner. */
#pragma once

#include "base/json.h"

void findings_print(const json_t *answer);
/* The caller frees both. */
char *findings_markdown(const json_t *answer);
char *findings_sarif(const json_t *answer);
