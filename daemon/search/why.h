/* `why`: from a costly or failed compile to the lines at fault and a fix. It never writes to the user's tree. */
#pragma once

#include "base/error.h"
#include "search/question.h"

/* Gives the answer, whatever its verdict, or NULL for a question that can't be asked. */
json_t *why_answer(const struct question *question, struct error *err);
