/* Running a command as a job: start its keeper, hold the lifeline, and end as the command did. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Returns the exit status, unless the command or the launcher died of a signal,
 * which then ends this process too. */
int launcher_run(const json_t *options, char **argv);
/* Whether the config, the environment and these options can be used. It prints the warnings. */
int launcher_check_settings(const json_t *options, struct error *err);
/* Replaces this process. If that fails, says why and returns the shell's status for it. */
int launcher_become(char **argv);
/* Ends this process by the signal; returns the shell's status for it if that doesn't. */
int launcher_die_of(int number);
