/* What the user reads about a job, the same in every command. */
#pragma once

#include "protocol/job_record.h"

/* The file that a job goes by: its source, or a link's output. NULL for a command that is neither. */
const char *job_text_file(const struct job_record *record);
/* The last part of that path, or else of the program's; "" for a record with no command. */
const char *job_text_short_name(const struct job_record *record);
/* `name`, followed by the kernel where the job is one kernel of its source. The caller frees it. */
char *job_text_title(const struct job_record *record, const char *name);
/* What to tell the user about a job that was stopped at a limit; NULL for any other. The caller frees it. */
char *job_text_limit_message(const struct job_record *record);
