/* A folder of compressed files, each named by the hash of its content, so that equal content is kept once. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct digest {
    char hex[33];
};

struct digest blobs_digest(const void *bytes, size_t length);
int blobs_put(const char *folder, const void *bytes, size_t length, struct digest *digest, struct error *err);
/* Appends the blob to `content`. */
int blobs_get(const char *folder, const char *hex, struct text *content, struct error *err);
