/* One compile of a build, done again with a change. */
#pragma once

#include "advice/change.h"
#include "advice/tasks.h"

/* Owns `after`, whose result is unknown when the attempt didn't end. */
struct attempt {
    const struct compile *compile;
    struct measurement after; /* without its kernels */
    bool same_code;           /* every kernel that is left has the bytes that it had */
    bool keeps_kernels;       /* none is gone but those that do nothing */
    bool links_alike;         /* the object lacks no symbol that the old one had, as far as that is still there */
    double lost_bytes;        /* of machine code */
};

/* Empty when zeroed. */
typedef VEC(struct attempt) attempt_list;

/* Appends one for each compile. */
void attempts_run(struct tasks *tasks, const char *activity, const struct change *change,
                  const compile_list *compiles, attempt_list *attempts);
/* Reads a result of attempt_compile, which may be null. */
struct attempt attempt_read(const struct compile *compile, const json_t *json);
bool attempt_compiled(const struct attempt *attempt);
/* Whether it compiled to the same kernels, and will link as it did. */
bool attempt_changes_nothing(const struct attempt *attempt);
/* The first error that it printed, without the folders. The caller frees it. */
char *attempt_error(const struct attempt *attempt);
void attempts_fini(attempt_list *attempts);
#define AUTO_ATTEMPTS __attribute__((cleanup(attempts_fini)))

/* The rest is for a task's process. */

/* A compile's subject, which may have fewer options and more files than its job had. It never moves. */
struct workbench {
    const struct compile *compile;
    struct job job;
    struct digest snapshot;
    struct question question;
    struct subject subject;
};

/* `dropped` is as in a change, and `companions` lend their files; each may be NULL. Needs workbench_fini. */
int workbench_init(struct workbench *bench, const struct question *question, const struct compile *compile,
                   const char *dropped, const compile_list *companions, struct error *err);
void workbench_fini(struct workbench *bench);
/* Compiles with the user's whole command, within `cpu_s`, and compares the result with `before`. */
json_t *attempt_compile(struct workbench *bench, const struct change *change, const struct measurement *before,
                        double cpu_s);
/* The same against its own job, with time to finish. */
json_t *attempt_compile_again(struct workbench *bench, const struct change *change);
/* What measurement_read reads, but for the kernels. */
json_t *attempt_measurement_json(const struct measurement *measured);
