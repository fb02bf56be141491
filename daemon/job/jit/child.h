/* The process that makes a JIT keeper's calls. It lives on between jobs, since loading NVRTC costs more than many.
 */
#pragma once

#include "keeper/watch.h"
#include "protocol/jit_wire.h"

/* The keeper's side. Empty when zeroed. */
struct child {
    pid_t pid;
    int fd;
    double cpu_s; /* all that it had used when it last replied */
};

/*
 * Makes the call under the watch, in a new child if there is none, and adds to the watch's usage. The reply is
 * empty if the child was stopped, has died, or couldn't start.
 */
void child_ask(struct child *child, struct watch *watch, const struct jit_message *request,
               struct jit_message *reply);
/* Ending twice is harmless. */
void child_end(struct child *child);
/* Gives this process the request's folder, umask and environment, except the variables that would have the
 * preloaded library watch our own calls. */
void child_adopt_surroundings(const struct jit_message *request);
/* `ptxwatchd --jit-child FD`. */
int child_main(const char *fd_text);
