/*
 * A baseline: what the compiles under a folder cost, as JSON Lines. After the header, each compile has a line, and
 * each of its kernels an indented one below it. In memory it is an array of compiles, each with its "kernels".
 */
#pragma once

#include "store/store.h"

/* Takes "folder", and perhaps the "previous" text, whose noisy figures stay while they hold. Gives the "text". */
store_task baseline_write;

/* The newest compiles under "folder", sorted, each also with its "job_id" and "source". */
store_task baseline_gather;
/* `name` is for errors, which give the line. */
json_t *baseline_parse(const char *text, const char *name, struct error *err);
