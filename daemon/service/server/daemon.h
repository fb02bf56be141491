/* The daemon's life: claim the home, serve until told to stop, wind down. */
#pragma once

#include "protocol/settings.h"

/* Loads the config with the command line's `options` over it. Needs settings_fini. */
int daemon_load_settings(struct settings *settings, json_t *options, struct error *err);
/* Takes the settings. Sends an answer on `ready_fd` once it listens, and closes it, unless that is -1. */
int daemon_run(struct settings *settings, json_t *options, int ready_fd, struct error *err);
