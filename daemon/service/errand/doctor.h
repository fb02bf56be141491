/* What `doctor` learns from the daemon's side: the toolkit, the driver, the history and Slurm. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* An errand's answer: an array of {"check", "state", "found", "mend"}, where the state is ok, note or broken. */
json_t *doctor_examine(const json_t *task, struct error *err);
