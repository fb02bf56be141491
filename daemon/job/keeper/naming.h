/* Triton gives ptxas a file whose name is new each time, so its jobs go by their Python file and kernel. */
#pragma once

#include "nvcc/command.h"
#include "protocol/job_record.h"

/* Rewrites the record's source, file, project and flags if it is such a job. */
void naming_apply(struct job_record *record, const struct command *command);
