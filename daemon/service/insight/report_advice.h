/* The report's first section: what `why --build` has advised. */
#pragma once

#include "store/store.h"

/* `build` is a row of the table of builds, or NULL, for which nothing is added. */
int report_advice(struct text *page, struct store *store, const json_t *build, struct error *err);
