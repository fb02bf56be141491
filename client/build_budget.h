/* The options that `baseline` and `check` share for a whole build's budget. */
#pragma once

#include "cli.h"

#define BUILD_BUDGET_OPTIONS \
    {"max-cpu", OPTION_VALUE}, \
    { \
        "max-code", OPTION_VALUE \
    }

/* Adds "max_cpu_s" and "max_code_bytes", where they were given. */
int build_budget_add(const struct invocation *invocation, json_t *params, struct error *err);
