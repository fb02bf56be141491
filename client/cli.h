/* The client's commands. Each lives in its own cmd_*.c, and has one line in main.c's table. */
#pragma once

#include "base/terminal.h"
#include "protocol/options.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_NO_GPU = 3 };

/* What was typed after the command's name. */
struct invocation {
    json_t *options;
    struct strings operands;
    char **command; /* the words after "--", or NULL */
    bool json;
};

struct cli_command {
    const char *name, *synopsis, *summary;
    const char *help;                  /* its options, a line each */
    const struct option_spec *options; /* besides --json and --help; may be NULL */
    size_t most_operands;
    bool has_no_json; /* it prints no report, so --json changes nothing */
    enum { COMMAND_NEVER, COMMAND_OR_JOB, COMMAND_ALWAYS } takes_command;
    int (*run)(const struct invocation *invocation);
};

extern const struct cli_command cmd_baseline, cmd_builds, cmd_cancel, cmd_capture, cmd_check, cmd_completion,
    cmd_diff, cmd_doctor, cmd_exec, cmd_export, cmd_fix, cmd_history, cmd_import, cmd_metrics, cmd_profile,
    cmd_prune, cmd_report, cmd_run, cmd_show, cmd_status, cmd_stop, cmd_top, cmd_tune, cmd_why;

/* Both end in an empty one. */
extern const struct cli_command *const cli_commands[];
extern const struct option_spec cli_launcher_options[];
