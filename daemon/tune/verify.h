/* `why`, with each fix run beside the original when the question has a "verify" launch. */
#pragma once

#include "base/error.h"
#include "probe/question.h"

json_t *verify_answer(const struct question *question, struct error *err);
