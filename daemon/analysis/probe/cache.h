/* The records of finished probes, and the outputs that were wanted, kept on disk from one search to the next. */
#pragma once

#include "base/blobs.h"
#include "base/json.h"

/* A new reference, or NULL. Appends the output, if one was kept. */
json_t *cache_get(const char *folder, const struct digest *key, struct text *output);
/* `output` may be NULL. A cache that can't be written is merely cold. */
void cache_put(const char *folder, const struct digest *key, json_t *record, const struct text *output);
/* Empties the cache once it is a week old, so that it stays small. */
void cache_expire(const char *folder);
