/* The errands about a whole build. Each takes its task (see errand_main.h). */
#pragma once

#include "base/error.h"
#include "base/json.h"

json_t *errand_build_profile(const json_t *task, struct error *err);
json_t *errand_build_why(const json_t *task, struct error *err);

json_t *errand_build_next_change(const json_t *task, struct error *err);
json_t *errand_build_check_handover(const json_t *task, struct error *err);
