/* One run of a job on this machine, from its temp folder to the last of its output. A job may take several. */
#pragma once

#include "keeper/context.h"
#include "keeper/lease.h"
#include "keeper/repeats.h"

/* What a job's runs share. */
struct job {
    struct order order;
    struct home home;
    struct command command;
    struct watch watch;
    struct lease lease;
    json_t *record;
    char *temp_folder;
    bool is_recorded, is_repeatable;
    int attempts;
    struct repeats printed_out, printed_errors;
    struct text stdout_text, stderr_text; /* of the last run */
};

/* Leaves what it came to in watch.usage. */
void attempt_run(struct job *job, char *const *argv);
