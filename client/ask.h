/* Asking the daemon one question on behalf of a command. */
#pragma once

#include "cli.h"

typedef void renderer(const json_t *result);

/*
 * Takes the reference to `params`, prints the result as JSON or through `render`, and returns the exit status.
 * Meanwhile it shows progress on a terminal, and turns the first Ctrl-C into a request to wind up.
 */
int ask_and_print(const struct invocation *invocation, const char *method, json_t *params, renderer *render);
void print_json(const json_t *value);
/* Prints the error, and returns EXIT_USAGE. */
int refuse(const struct error *err);

/* JOB as the socket names it: an id, "last", or a source's absolute path. */
json_t *job_name(const char *operand);
/* Adds the JOB operand, or the command with its folder and limits, and the environment. */
int add_subject(const struct invocation *invocation, json_t *params, struct error *err);
/* Adds the option, if it was given: a duration in seconds, or a path made absolute. */
int add_duration(const struct invocation *invocation, const char *option, json_t *params, const char *key,
                 struct error *err);
void add_path(const struct invocation *invocation, const char *option, json_t *params);
