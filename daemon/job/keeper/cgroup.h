/* All use of cgroup v2: a subtree that was delegated to the daemon, and a group in it for each job. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/*
 * For the daemon: moves it into a leaf of its own group, so that jobs can have theirs. `trusted` skips the question
 * whether the group was delegated. Gives the group's folder, which the caller frees, or NULL with the reason.
 */
char *cgroup_claim(bool trusted, struct error *err);
/* Undoes the claim from within the unit, so that systemd can start another daemon there while jobs still run. */
void cgroup_release(void);

/* Both give a job's folder, which the caller frees and the rest take. The second gives NULL on failure. */
char *cgroup_folder(const char *root, const char *key);
char *cgroup_create(const char *root, const char *key, int64_t memory_bytes);
/* As fork, with the child inside the group if that can be done, which `*entered` says. */
pid_t cgroup_fork(const char *folder, bool *entered);
bool cgroup_ran_out_of_memory(const char *folder);
/* Page cache counts in it. 0 before Linux 5.19. */
int64_t cgroup_peak_bytes(const char *folder);
void cgroup_kill(const char *folder);
/* Kills what is left in it, and removes it. */
void cgroup_remove(const char *folder);
/* Lifts the limit from what is left in it. The group stays, until a daemon that starts finds it empty. */
void cgroup_abandon(const char *folder);
/* Removes the groups that were abandoned, or whose jobs and keepers were killed along with a daemon. */
void cgroup_remove_empty(const char *root);
