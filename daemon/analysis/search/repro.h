/* A folder that shows the blowup on any machine with the toolkit, for a compiler bug report. */
#pragma once

#include "search/search.h"

/* Refuses a folder that already holds something, before any work is spent. */
int repro_check_folder(const char *folder, struct error *err);
int repro_write(struct search *search, const json_t *answer, const char *folder, struct error *err);
