/* A folder of compressed files, each named by the hash of its content, so that equal content is kept once. */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "base/text.h"

struct digest {
    char hex[33];
};

struct digest blobs_digest(const void *bytes, size_t length);
int blobs_put(const char *folder, const void *bytes, size_t length, struct digest *digest, struct error *err);
/* Appends the blob to `content`. */
int blobs_get(const char *folder, const char *hex, struct text *content, struct error *err);
/* Removes the blobs last put before `before_s` whose names aren't in `wanted`. Returns the bytes of the rest. */
int64_t blobs_collect(const char *folder, const struct table *wanted, double before_s);
