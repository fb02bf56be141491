/* Scripts that stand in for nvcc, ptxas and make, for builds and JITs that take one program's path.
 * The caller frees each path that these give. Those that write a script give NULL and an error when they can't. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct shims {
    char *folder, *self, *cwd;
    struct strings written;
};

#define AUTO_SHIMS __attribute__((cleanup(shims_fini)))

/* They lie below `state`, where their paths stay valid for a build folder's cache. */
void shims_init(struct shims *shims, const char *state);
void shims_fini(struct shims *shims);
/* The program that `name` stands for, even within another `ptxwatch exec`; NULL if there is none, or no name. */
char *shims_find_real(const struct shims *shims, const char *name);
char *shims_write_compiler(struct shims *shims, const char *real, struct error *err);
/* It runs that program of the Triton that calls it, or else `fallback`. */
char *shims_write_triton(const struct shims *shims, const char *program, const char *fallback, struct error *err);
bool shims_is_triton(const char *path);
/* It unsets each of the variables that still holds the value in LAUNCH_GAVE and its name. */
char *shims_write_make(const struct shims *shims, const char *real, const struct strings *variables,
                       struct error *err);
