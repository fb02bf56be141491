/*
 * A job's temp folder. It exists, and is locked, for as long as an attempt runs, so one that is left unlocked tells
 * of a keeper that was killed. A variable that names it marks the job's processes, and is how those are then found.
 *
 * For a known compiler or a probe the folder is private: it lies in the job's TMPDIR, and the variable is TMPDIR,
 * so that nothing is left of a compile that is stopped. Any other command may keep its work in its TMPDIR. Then the
 * folder stays empty and lies in /tmp, and the variable is one of ours.
 */
#pragma once

#include "nvcc/command.h"
#include "protocol/order.h"

/* Where the folders lie that aren't private. */
#define TEMP_SHARED_ROOT "/tmp"

bool temp_is_private(const struct command *command, enum order_kind kind);
/* `root` is the folder to put it in, or NULL for our own TMPDIR. The caller frees the path. */
char *temp_folder_for(const char *key, const char *root);
/* Both give the variable as NAME=VALUE, which the caller frees. */
char *temp_private_mark(const char *folder);
char *temp_shared_mark(const char *folder);
/* Makes the folder, and gives a descriptor that says "in use" until it is closed; -1 on failure. */
int temp_make(const char *folder);
/* nvcc, or its host compiler, may be a script that leaves its work in TMPDIR. What is kept moves to the folder
 * above. */
enum temp_contents { TEMP_DROP_CONTENTS, TEMP_KEEP_CONTENTS };
/* Both close `fd`. The second is for a private folder whose job has left processes running, such as sccache's
 * server: a process of ours waits until they have ended. It forks, so no other thread may be running. */
void temp_remove(const char *folder, int fd, enum temp_contents contents);
void temp_remove_when_unused(const char *folder, int fd, enum temp_contents contents);
/* A build tool would trust whatever a killed compiler leaves, be it half of the new file or all of the old. */
void temp_remove_outputs(const struct command *command, double started_s);
/* Unless the folder is gone or in use: kills the job's processes, and removes it and the job's outputs. */
void temp_sweep(const char *folder, const struct command *command);
