/* `tune`: compile cost against kernel speed, over unrolling, inlining, register caps, flags and block sizes. */
#pragma once

#include "base/error.h"
#include "probe/question.h"

json_t *tune_answer(const struct question *question, struct error *err);
