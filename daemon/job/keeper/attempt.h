/* An attempt is one run of a job's command on this machine. An eviction or a retry makes another. */
#pragma once

#include "keeper/context.h"
#include "keeper/lease.h"
#include "keeper/repeats.h"

/* The state of a keeper, which lasts through all attempts of its job. */
struct keeper {
    struct order order;
    struct home home;
    struct command command;
    struct watch watch;
    struct lease lease;
    struct job_record *record;
    char *temp_folder;
    bool has_private_temp, is_recorded, is_repeatable;
    int attempts;
    struct repeats printed_out, printed_errors;
    struct text stdout_text, stderr_text; /* of the last attempt */
};

/* Leaves how it ended, and what it used, in watch.usage. */
void attempt_run(struct keeper *keeper, char *const *argv);
