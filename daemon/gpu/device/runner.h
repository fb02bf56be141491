/* A child process that uses the GPU, so that a kernel that faults or hangs costs nothing else. */
#pragma once

#include "protocol/channel.h"

#include <sys/types.h>

/* Gives the answer to one request, or NULL. Called in the child. */
typedef json_t *runner_service(void *context, const json_t *request, struct error *err);

/* Starts at the first question, and again after runner_stop. It forks, so the caller must have no other thread. */
struct runner {
    runner_service *serve;
    void *context;
    int cancel_fd; /* readable means cancel */
    pid_t pid;
    struct channel channel;
};

/* Takes the reference to `request`. After a failure the child is gone. */
json_t *runner_ask(struct runner *runner, json_t *request, struct error *err);
/* Stopping twice is harmless. */
void runner_stop(struct runner *runner);

/* The child calls these. The first waits for the GPU's lock, if there is one, and keeps it until it ends. */
void runner_take_turn(const char *lock);
/* They say how long the next step may take. A limit of 0 is the default for one launch. */
void runner_allow_set_up(void);
void runner_allow_launch(double limit_s);
/* The limit is for one launch, which took `launch_s`; its repeats get what they then need. */
void runner_allow_repeats(double limit_s, double launch_s);
