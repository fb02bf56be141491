/* The links that a change reaches, run again with its new objects. */
#pragma once

#include "change/catalog.h"
#include "change/recompile.h"

/*
 * Counts those that pass, and returns a clause on the first that fails, or NULL. The caller frees it. A link that
 * fails with the old objects too, as when those are gone, says nothing and isn't counted.
 */
char *relinking_try(struct catalog *catalog, const struct change *change, const recompile_list *recompiles,
                    const char *folder, size_t *passed);
