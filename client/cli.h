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
    bool takes_command;
    int (*run)(const struct invocation *invocation);
};

extern const struct cli_command cmd_history, cmd_run, cmd_show, cmd_status, cmd_stop, cmd_tune, cmd_why;
