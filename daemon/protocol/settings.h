/* Settings, each known by a config key, and some by an environment variable and an option too. */
#pragma once

#include "protocol/limits.h"

struct settings {
    struct limits limits;
    bool auto_why;
    double why_budget_s;
    int64_t jobs;       /* 0: one for each core */
    int64_t pool_bytes; /* 0: no pool */
};

/* The defaults, overridden by the config file if there is one, then by the environment. */
int settings_load(struct settings *settings, const char *config_path, struct error *err);
/* Overrides what the variables in a JSON object of NAME: VALUE set. */
int settings_read_variables(struct settings *settings, const json_t *variables, struct error *err);
/* Overrides what the command line's options set (see options.h). An option is named as its config key. */
int settings_read_options(struct settings *settings, const json_t *options, struct error *err);
/* Removes the variables that were meant for one job, before a daemon inherits them. */
void settings_clear_environment(void);
