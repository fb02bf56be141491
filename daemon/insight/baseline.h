/*
 * A baseline: what the compiles under a folder cost, as JSON Lines. After the header, each compile has a line, and
 * each of its kernels an indented one below it. In memory it is an array of compiles, each with its "kernels".
 * A compile's "flags" have their secrets masked; its "whole_flags" are never written.
 */
#pragma once

#include "insight/pairing.h"
#include "store/store.h"

/* The outcome of a compile that only succeeded with a rule's cheaper flags. */
#define BASELINE_RETRIED "retried"

/* Takes "folder", and perhaps the "previous" text or its "file", whose noisy figures stay while they hold. Gives
 * the "text", and the files that it has "dropped" although they exist. */
store_task baseline_write;

/* The newest compiles under "folder", "since" a time if that is given. They are sorted, and each also has its job's
 * "job_id", "source" and "snapshot". `accepted` holds the baseline's compiles. */
json_t *baseline_gather(struct store *store, const json_t *input, const struct pairing_index *accepted,
                        struct error *err);
/* Lends the compile of `accepted` that a compile of `current` is held to, or NULL. */
json_t *baseline_find(struct pairing_index *accepted, const struct pairing_index *current, const json_t *compile);
double baseline_code_bytes(const json_t *compile);
/* Whether a baseline's compile has lost its file under "folder". */
bool baseline_is_gone(const json_t *input, const json_t *compile);
/* `name` is for errors, which give the line. */
json_t *baseline_parse(const char *text, const char *name, struct error *err);
/* The same for a file, since a baseline may be far larger than a request. */
json_t *baseline_read(const char *path, const char *name, struct error *err);
