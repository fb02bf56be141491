/* Records that the history couldn't take yet: a folder of JSON files whose names sort oldest first. */
#pragma once

#include "base/error.h"
#include "base/json.h"

int spool_put(const char *folder, const json_t *record, struct error *err);
/* Appends the paths of the records. */
void spool_list(const char *folder, struct strings *paths);
