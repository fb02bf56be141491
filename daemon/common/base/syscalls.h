/*
 * System calls that the headers of RHEL 8 (glibc 2.28, Linux 4.18) don't name. Their numbers are the same on x86-64
 * and Arm. A kernel that lacks one fails it with ENOSYS.
 */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

enum { SYSCALL_PIDFD_OPEN = 434, SYSCALL_CLONE3 = 435, SYSCALL_CLOSE_RANGE = 436 };

#define CLONE3_INTO_CGROUP (UINT64_C(1) << 33)

/* The kernel's struct clone_args, as of Linux 5.7. */
struct clone3_arguments {
    uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls, set_tid, set_tid_size,
        cgroup;
};
