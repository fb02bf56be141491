/* Triton gives ptxas a file whose name is new each time, so its jobs go by their Python file and kernel. */
#pragma once

#include "base/json.h"
#include "nvcc/command.h"

/* Rewrites the record's "source", "file", "project" and "flags" if it is such a job. */
void naming_apply(json_t *record, const struct command *command);
