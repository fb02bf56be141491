/* The report's articles on what `why` and `tune` found. */
#pragma once

#include "base/json.h"

/* Of a row of summaries_blowups, of summaries_unexplained, and of summaries_tunings. */
void report_blowup(struct text *page, const json_t *search);
void report_unexplained(struct text *page, const json_t *job);
void report_tuning(struct text *page, const json_t *tuning);
/* Paths below `folder` are given from there. */
void report_change(struct text *page, const json_t *change, const char *folder);
