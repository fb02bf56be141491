/* Settings, each known by a config key, and some by an environment variable and an option too. */
#pragma once

#include "protocol/limits.h"
#include "protocol/patterns.h"

/* Limits for the sources that match any of the patterns. */
struct rule {
    pattern_list patterns;
    struct limits limits;
    json_t *retries; /* lists of flags, to try in turn on a job that hits a limit */
};

struct slurm_settings {
    bool compiles, probes, runs; /* what goes to Slurm */
    char *partition, *gpu_partition, *account, *gres, *options;
    int64_t slot_bytes;
};

/* Owns everything in it. A figure of 0, like a NULL, means that none was chosen. */
struct settings {
    struct limits limits; /* the config's */
    struct limits chosen; /* the environment's and the options' */
    VEC(struct rule) rules;
    bool auto_why;
    double why_budget_s;
    int64_t probe_slots;
    int64_t jobs, pool_bytes;
    double drain_s;
    double history_age_s;
    int64_t history_bytes;
    struct slurm_settings slurm;
    struct strings warnings; /* on what in the config may not take effect as it was meant */
    bool is_unread;          /* there is a config, but it can't be read */
};

/* The defaults, overridden by the config file if there is one, then by the environment. Needs settings_fini. */
int settings_load(struct settings *settings, const char *config_path, struct error *err);
/* Overrides what the variables in a JSON object of NAME: VALUE set. */
int settings_read_variables(struct settings *settings, const json_t *variables, struct error *err);
/* Overrides what the command line's options set (see options.h). An option is named as its config key. */
int settings_read_options(struct settings *settings, const json_t *options, struct error *err);
/* settings_load, and then settings_read_options. */
int settings_load_with(struct settings *settings, const char *config_path, const json_t *options,
                       struct error *err);
void settings_print_warnings(const struct settings *settings);
void settings_fini(struct settings *settings);
#define AUTO_SETTINGS __attribute__((cleanup(settings_fini)))

/* The limits of a job with these sources. Lends its rule's `retries`, unless that is NULL. */
struct limits settings_limits_for(const struct settings *settings, const struct strings *sources,
                                  const json_t **retries);
/* Removes the variables that were meant for one job, before a daemon inherits them. */
void settings_clear_environment(void);
