/* A build that a question is about: its compiles, as the history has them. */
#pragma once

#include "profile/profile.h"

/* Owns everything in it. */
struct compile {
    struct job job; /* without its command and its kernels */
    char *output, *flags;
    double start_s, wall_s, code_bytes;
    double phase_s[PHASE_COUNT]; /* they sum to its CPU time */
    double shared_s;             /* an estimate of the seconds that other compiles spend on the same */
    bool is_profiled;
    bool can_replay; /* the compiler really ran on a source, and the snapshot is kept */
};

/* Borrows the compiles. */
typedef VEC(const struct compile *) compile_list;

/* Owns everything in it. */
struct build {
    int64_t id;
    char *name;
    char *cwd; /* the innermost folder that holds those of all its jobs */
    double cpu_s, wall_s;
    VEC(struct compile) compiles; /* costliest first */
    json_t *kernels, *rows;       /* as builds_read gives them */
};

/* What a task is asked in its own process: the question is about its compile, with the kernels. */
typedef json_t *job_answerer(const struct question *question, struct error *err);

/* What `profile --build` or `why --build` is asked, and what it may use. All of it is borrowed. */
struct build_question {
    const struct build *build;
    const struct question *common; /* the home, the folder, the budget and the slots; its job is empty */
    bool names_budget;

    /* Gives this process the job's environment, so it is for a process of its own. */
    json_t *(*ask_about)(int64_t job_id, double budget_s, job_answerer *answer, struct error *err);
    void (*keep_profile)(const json_t *profile);
    /* The history's answers; see store/builds.h. The first needs job_fini, and the others give a new reference. */
    void (*read_job)(int64_t id, struct job *job);
    json_t *(*repeated_kernels)(int64_t build_id);
    json_t *(*profile_row)(int64_t job_id, int64_t position);
};

/* Reads an answer of builds_read. */
void build_read(struct build *build, const json_t *json);
void build_fini(struct build *build);

/* Scales the sampled stages to the compile's own CPU time. */
void build_phases(const struct measurement *compile, double phase_s[PHASE_COUNT]);
double compile_cpu_s(const struct compile *compile);
/* Estimates from the stages: the seconds in optimising and assembling kernels, and all the others. */
double compile_code_s(const struct compile *compile);
double compile_front_s(const struct compile *compile);
/* Of the latter, an empty file's and the headers': what their text accounts for, and the most that is likely. */
double compile_parsing_s(const struct compile *compile);
double compile_headers_s(const struct compile *compile);
/* The preprocessor runs once for the host, and once for each architecture. */
double compile_one_preprocessing_s(const struct compile *compile);
double compiles_cpu_s(const compile_list *compiles);
/* Appends `count` of them, spread evenly from the first to the last. */
void compiles_spread(const compile_list *compiles, size_t count, compile_list *spread);
bool compiles_hold(const compile_list *compiles, const struct compile *compile);
void compiles_fini(compile_list *compiles);
#define AUTO_COMPILES __attribute__((cleanup(compiles_fini)))
