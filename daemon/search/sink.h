/* The line that people blame by mistake: the kernel's last store, without which the cause is dead code. */
#pragma once

#include "search/search.h"

/* {"file", "first", "last", "column", "lines", "explanation"} if removing that store really looks like a cure; else
 * null. */
json_t *sink_find(struct search *search, const struct node *kernel);
