/* The daemon's life: claim the home, serve until told to stop, wind down. */
#pragma once

#include "protocol/settings.h"

/* Sends an answer on `ready_fd` once it listens, and closes it, unless that is -1. Returns when it has stopped. */
int daemon_run(const struct settings *settings, int ready_fd, struct error *err);
