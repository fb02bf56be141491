/*
 * All that is known of one job, from the keeper that measures it to the history that stores it. It travels as JSON
 * on the socket, in the spool and in exports, so a key that was released keeps its name and its meaning.
 *
 * A field is declared once, with its type and its key, in one of the two lists below. The struct, its JSON and its
 * freeing all follow from those. Until it is known, an `int` or a `double` is JOB_UNKNOWN and any other field is
 * zero. Strings hold the bytes that the system gave, and the record owns all that it points to.
 */
#pragma once

#include "protocol/limits.h"

#define JOB_UNKNOWN (-1)
/* The flags of a job that is one kernel of its source, as Triton's are, begin with this and the kernel's name. */
#define JOB_KERNEL_FLAG "--entry="
/* The output of a job of NVRTC or nvJitLink. */
#define JOB_OUTPUT_IN_MEMORY "(in memory)"

enum job_outcome {
    JOB_UNFINISHED,
    JOB_OK,
    JOB_ERROR,
    JOB_MEMORY_LIMIT,
    JOB_TIME_LIMIT,
    JOB_CPU_LIMIT,
    JOB_CRASHED,
    JOB_CANCELLED,
    JOB_LOST, /* its keeper ended without a report */
};

enum job_fact { JOB_FACT_UNKNOWN, JOB_FACT_FALSE, JOB_FACT_TRUE };

/* The run of make, ninja or `exec` that a job is part of. Both are NULL for a job of none. */
struct job_build {
    char *key, *name;
};

/* What the job is, and what the queue needs to know of it. */
#define JOB_REQUEST_FIELDS(X) \
    X(int64_t, id, "id")  /* in the history, once it is stored */ \
    X(char *, key, "key") /* made where the job began, so that a record that comes twice is stored once */ \
    X(struct strings, argv, "argv") \
    X(char *, cwd, "cwd") \
    X(json_t *, env, "env") /* only the variables that change a compile */ \
    X(char *, host, "host") \
    X(char *, source, "source") /* the first one; a link has none */ \
    X(char *, output, "output") \
    X(char *, file, "file") /* the source's name in any checkout of its project */ \
    X(char *, project, "project") \
    X(char *, repository, "repository") /* see base/checkout.h */ \
    X(char *, flags, "flags")           /* those that change the result, in one spelling */ \
    X(struct job_build, build, "build") \
    X(bool, is_renamed, "renamed") /* its command and its file have changed since it was queued */ \
    X(bool, is_imported, "imported") \
    X(enum job_fact, is_compile, "is_compile") /* or a link; the history doesn't keep this */ \
    X(bool, is_repeatable, "repeatable")       /* it may be killed and run again */ \
    X(bool, runs_on_slurm, "away") \
    X(bool, auto_why, "auto_why")      /* if it is stopped at a limit, the daemon searches for the cause */ \
    X(int64_t, pipelines, "pipelines") /* how many compiles it runs side by side */ \
    X(int64_t, cores, "cores") \
    X(int64_t, reads_pipe, "reads_pipe") /* the inodes of its stdin and stdout, where those are pipes */ \
    X(int64_t, writes_pipe, "writes_pipe") \
    X(char *, temp_folder, "temp_folder") /* see keeper/temp.h */ \
    X(double, queued_s, "queued_s")

/* What running it gave. */
#define JOB_RESULT_FIELDS(X) \
    X(enum job_outcome, outcome, "outcome") \
    X(int, exit_code, "exit_code") \
    X(int64_t, signal, "signal") \
    X(int, attempts, "attempts") \
    X(char *, retry_flags, "retry_flags") /* the cheaper flags that its last attempt had */ \
    X(char *, started_at, "started_at")   /* of its last attempt; until the first, when it was queued */ \
    X(double, wall_s, "wall_s") \
    X(double, cpu_s, "cpu_s") \
    X(int64_t, peak_bytes, "peak_bytes") \
    X(struct limits *, limits, "limits") \
    X(char *, enforcement, "enforcement") \
    X(char *, stopped_tool, "stopped_tool") \
    X(char *, stopped_arch, "stopped_arch") \
    X(enum job_fact, is_cached, "cached") \
    X(char *, node, "node") /* of Slurm's */ \
    X(char *, snapshot, "snapshot") \
    X(char *, toolkit, "toolkit") \
    X(char *, git_commit, "git_commit") \
    X(enum job_fact, is_git_dirty, "git_dirty") \
    X(char *, diagnostics, "diagnostics") \
    X(char *, kernels_error, "kernels_error") /* why its output could not be read in full */ \
    X(json_t *, stages, "stages")             /* see keeper/stages.h */ \
    X(json_t *, memory_curve, "memory_curve") /* see keeper/curve.h */ \
    X(json_t *, pace, "pace")                 /* only of a probe; see keeper/pace.h */ \
    X(json_t *, kernels, "kernels")           /* see nvcc/cubin.h */ \
    X(json_t *, olimit, "olimit")             /* see nvcc/diagnostics.h */ \
    X(json_t *, stdout_text, "stdout") /* JSON strings, as they may hold NULs; only where output is captured */ \
    X(json_t *, stderr_text, "stderr")

struct job_record {
#define DECLARE(type, name, key) type name; /* NOLINT(bugprone-macro-parentheses) */
    JOB_REQUEST_FIELDS(DECLARE)
    JOB_RESULT_FIELDS(DECLARE)
#undef DECLARE
};

NEVER_NULL struct job_record *job_record_new(void);
/* Takes a record's JSON, or a job as the history gives it. A value of the wrong type counts as unknown. */
NEVER_NULL struct job_record *job_record_read(const json_t *json);
/* Gives a new reference. */
json_t *job_record_json(const struct job_record *record);
/* Takes NULL too. */
void job_record_free(struct job_record *record);
void job_record_free_at(struct job_record **record);
#define AUTO_JOB_RECORD __attribute__((cleanup(job_record_free_at)))

/* Replaces one of a record's strings by a copy of `value`, which may be NULL. */
void job_record_set(char **field, const char *value);
void job_record_set_limits(struct job_record *record, const struct limits *limits);
/* Copies each result that `from` knows: the report of the keeper that ran the job in another process. */
void job_record_take_result(struct job_record *record, const struct job_record *from);
/* Forgets the captured stdout and stderr, which may hold secrets and are never written to a disk. */
void job_record_drop_output(struct job_record *record);

enum job_fact job_fact_of(bool is_true);
/* NULL for JOB_UNFINISHED. */
const char *job_outcome_name(enum job_outcome outcome);
/* JOB_UNFINISHED for a name that is no outcome's. */
enum job_outcome job_outcome_named(const char *name);
bool job_outcome_is_limit(enum job_outcome outcome);
