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
/* A whole build's budget, in a header and among the parameters of `baseline` and `check`. */
#define BASELINE_BUDGET_KEYS "max_cpu_s max_code_bytes"

/* Takes "folder", and perhaps the "previous" text or its "file", whose noisy figures stay while they hold, as does
 * its budget unless one is given. Gives the "text", and the files that it has "dropped" although they exist. */
store_task baseline_write;

/* The newest compiles under "folder", "since" a time if that is given. They are sorted, and each also has its job's
 * "job_id", "source" and "snapshot". `accepted` holds the baseline's compiles. */
json_t *baseline_gather(struct store *store, const json_t *input, const struct pairing_index *accepted,
                        struct error *err);
/* Lends the compile of `accepted` that a compile of `current` is held to, or NULL. */
json_t *baseline_find(struct pairing_index *accepted, const struct pairing_index *current, const json_t *compile);
/* Whether a program made this compile as it ran, through NVRTC or Triton. */
bool baseline_is_run_time(const json_t *compile);
double baseline_code_bytes(const json_t *compile);
/* Whether a baseline's compile has lost its file under "folder". */
bool baseline_is_gone(const json_t *input, const json_t *compile);

/* Owns both. The header may have "total_code", which asks for the rules on sums of code, and a budget. */
struct baseline {
    json_t *header, *compiles;
};

/* Reads the input's "file", or else its text under `text_key`. Errors give its "name" and the line. */
int baseline_load(struct baseline *baseline, const json_t *input, const char *text_key, struct error *err);
void baseline_fini(struct baseline *baseline);
#define AUTO_BASELINE __attribute__((cleanup(baseline_fini)))
/* A new header: what was chosen in `previous`, which may be NULL, with the input's budget in place of its own. */
json_t *baseline_header_after(const json_t *previous, const json_t *input);
