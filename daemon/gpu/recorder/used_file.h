/* The list that `capture --used` adds to. */
#pragma once

#include "base/error.h"
#include "recorder/census.h"

/* Refuses a file that is no such list or can't be written, so that the program doesn't run in vain. */
int used_file_check(const char *path, struct error *err);

/* Gives {"listed", "added"}: the kernels that it now has, and how many of them are new; or NULL. */
json_t *used_file_add(const char *path, const struct census *census, struct error *err);
