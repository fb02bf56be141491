/* Records that the history couldn't take yet: a folder of JSON files whose names sort oldest first. */
#pragma once

#include "protocol/job_record.h"

int spool_put(const char *folder, const struct job_record *record, struct error *err);
/* Appends the paths of the records. */
void spool_list(const char *folder, struct strings *paths);
