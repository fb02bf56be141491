/* Running a command as a job: start its keeper, hold the lifeline, and end as the command did. */
#pragma once

#include "base/json.h"

/* Returns the exit status, unless the command or the launcher died of a signal, which then ends this process too.
 */
int launcher_run(const json_t *options, char **argv);
