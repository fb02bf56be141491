/* One `srun` of agents (see agent.h). srun itself waits in the queue, so the controller is never polled. */
#pragma once

#include "executor/executor.h"

enum allocation_end {
    END_REFUSED, /* it never began, and won't */
    END_NO_CONTROLLER,
    END_OUT_OF_MEMORY,
    END_TIME_LIMIT,
    END_CANCELLED,  /* by scancel */
    END_TAKEN_AWAY, /* pre-empted, or a node or an agent failed */
};

/* Zeroed until it starts, and after it ends. Owns its descriptors and strings. */
struct allocation {
    pid_t srun;
    struct channel agents; /* srun's stdin and stdout */
    int messages_fd;       /* its stderr */
    struct text *pieces;   /* of each slot's next message */
    int slots;
    char *mark, *slurm_id;
    double began_at; /* 0 while it waits in the queue */
};

int allocation_start(struct allocation *allocation, const struct executor_plan *plan, struct error *err);
/* Gives an agent's next whole message and its slot, or NULL: with -EPIPE once srun has ended. Never waits. */
json_t *allocation_receive(struct allocation *allocation, int *slot, struct error *err);
/* Gives it back to Slurm. Harmless when it isn't started. */
void allocation_release(struct allocation *allocation);
/* After -EPIPE: releases it, and says why it ended, with Slurm's words in `err`. */
enum allocation_end allocation_explain(struct allocation *allocation, struct error *err);
