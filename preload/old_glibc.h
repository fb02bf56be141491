/*
 * The library is loaded into every program of a build, also in a container with an older glibc than it was built
 * with, whose loader ends the program if one of our symbols is too new. So we ask for nothing after glibc 2.17.
 * The Makefile sees to the calls of libdl.
 */
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The version of a symbol that has always been there. */
#ifdef __x86_64__
#define OLD_GLIBC "GLIBC_2.2.5"
#else
#define OLD_GLIBC "GLIBC_2.17"
#endif

/* As fstatat, which like stat is a symbol only from 2.33 on. */
static inline int old_glibc_stat(int folder, const char *path, struct stat *status, int flags)
{
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}
