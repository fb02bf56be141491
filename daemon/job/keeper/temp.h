/* A job's private TMPDIR. It also marks the job's processes,
 * which is how they are found when the keeper is killed. */
#pragma once

#include "nvcc/command.h"

/* `root` is the job's TMPDIR, or NULL for our own. The caller frees the path. */
char *temp_folder_for(const char *key, const char *root);
/* Makes the folder, and gives a descriptor that says "in use" until it is closed; -1 on failure. */
int temp_make(const char *folder);
void temp_remove(const char *folder, int fd);
/* A build tool would trust whatever a killed compiler leaves, be it half of the new file or all of the old. */
void temp_remove_outputs(const struct command *command, double started_s);
/* Unless the folder is gone or in use: kills the job's processes, and removes it and the job's outputs. */
void temp_sweep(const char *folder, const struct command *command);
