/* Asking the daemon one question on behalf of a command. */
#pragma once

#include "cli.h"

typedef void renderer(const json_t *result);

/*
 * Takes the reference to `params`, prints the result as JSON or through `render`, and returns the exit status.
 * Meanwhile it shows progress on a terminal, and turns the first Ctrl-C into a request to wind up.
 */
int ask_and_print(const struct invocation *invocation, const char *method, json_t *params, renderer *render);
/* Both take the reference to `params`, and give a new one or NULL. The first prints the error. */
json_t *ask_daemon(const char *method, json_t *params, int *status);
json_t *ask_quietly(const char *method, json_t *params, struct error *err);

/* From now on a stderr that is no terminal gets a line of progress now and then. */
void ask_log_progress(void);
/* For work of the client's own. An empty line ends it. */
void ask_show_progress(const char *line);
/* From now on the first Ctrl-C is only noted, and winds up a question that is open. A second one ends the process.
 */
void ask_catch_interrupt(void);
bool ask_was_interrupted(void);

/* Says on stderr which job of a build the daemon chose for this answer, if it had to choose. */
void tell_choice(const json_t *answer);
void print_json(const json_t *value);
/* To the file that the JSON string names, or to stdout for "-" or NULL. Returns the exit status. */
int write_output(const json_t *path, const char *text);
/* Both print the error, and return EXIT_USAGE. */
int refuse(const struct error *err);
int misuse(const char *command, const char *problem);

/* NULL past the last. */
const char *operand_at(const struct invocation *invocation, size_t index);
json_t *absolute_path(const char *path);
/*
 * Sets `key` to the file as the socket takes it. A name that is no file here may be the end of a path in the
 * history, as solver.cu is of src/solver.cu, so it goes as it is, with the current folder.
 */
void add_file_name(json_t *params, const char *key, const char *operand);
/* The same for a job, which may also be an id or `last`. NULL adds nothing. */
void add_job_name(json_t *params, const char *key, const char *operand);
/* As the socket takes it: an id, a name, or "last", which NULL means too. */
json_t *build_name(const char *operand);
/* Adds the JOB operand or the command, the folder, the environment and the options for Slurm. */
void add_subject(const struct invocation *invocation, json_t *params);
/* These add the option, if it was given: a count, a duration in seconds, or a path made absolute. */
int add_count(const struct invocation *invocation, const char *option, int64_t most, json_t *params,
              struct error *err);
int add_duration(const struct invocation *invocation, const char *option, json_t *params, const char *key,
                 struct error *err);
void add_path(const struct invocation *invocation, const char *option, json_t *params);
