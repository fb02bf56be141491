/* What this machine, or the container that we are in, has to offer. */
#pragma once

#include <stdint.h>

/* Physical memory, or the tightest limit of this process's cgroups when that is lower. */
int64_t machine_memory_bytes(void);
/* The same, with /proc/self/cgroup and /sys/fs/cgroup looked up under `root`. */
int64_t machine_memory_bytes_under(const char *root);
/* How much more could be taken now without swapping or hitting a cgroup's limit. */
int64_t machine_available_bytes(void);
int64_t machine_available_bytes_under(const char *root);
/* Those that we may run on, which is how many threads a compiler starts. */
int machine_cores(void);
/* No more than a cgroup's CPU quota can keep busy, rounded up. */
int machine_usable_cores(void);
int machine_usable_cores_under(const char *root, int cores);
/* Lives until the process ends. */
const char *machine_name(void);
