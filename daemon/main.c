/* ptxwatchd: the daemon, and in hidden modes the processes that work for it. */
#include "base/terminal.h"
#include "keeper/keeper.h"
#include "protocol/channel.h"
#include "protocol/home.h"
#include "protocol/options.h"
#include "protocol/rpc.h"
#include "server/daemon.h"
#include "server/errand_main.h"

#include <errno.h>

static const char usage[] =
    "usage: ptxwatchd [--jobs N] [--pool-mem SIZE]\n"
    "\n"
    "Runs the ptxwatch daemon in the foreground. `ptxwatch` starts one by itself when none answers.\n"
    "\n"
    "  --jobs N         run at most N jobs at once (default: one for each core)\n"
    "  --pool-mem SIZE  keep all jobs together within SIZE, such as 48G\n";

static const struct option_spec specs[] = {
    {"jobs", OPTION_VALUE}, {"pool-mem", OPTION_VALUE}, {"ready-fd", OPTION_VALUE},
    {"help", OPTION_FLAG},  {"version", OPTION_FLAG},   {0},
};

static int load_settings(struct settings *settings, const json_t *options, struct error *err)
{
    struct home home;

    home_init(&home);
    int rc = settings_load(settings, home.config, err);
    home_fini(&home);
    return rc < 0 ? rc : settings_read_options(settings, options, err);
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct error err;

    if (argc > 3 && equals(argv[1], "--keeper"))
        return keeper_main(argv[2], argv + 3);
    if (argc == 3 && equals(argv[1], "--errand"))
        return errand_main(argv[2]);

    char **rest = argv + 1;
    json_auto_t *options = json_object();
    int rc = options_read(&rest, specs, options, &err);
    if (rc == 0 && *rest)
        rc = error_set(&err, -EINVAL, "unexpected '%s'", *rest);
    if (rc < 0) {
        terminal_complain("%s; see `ptxwatchd --help`", err.message);
        return 2;
    }
    if (json_object_get(options, "help") || json_object_get(options, "version")) {
        fputs(json_object_get(options, "help") ? usage : "ptxwatchd " PTXWATCH_VERSION "\n", stdout);
        return 0;
    }
    const char *ready = json_get_string(options, "ready-fd");
    struct channel starter = {.fd = ready ? (int)strtol(ready, NULL, 10) : -1};
    bool usable = load_settings(&settings, options, &err) == 0;
    if (usable && daemon_run(&settings, starter.fd, &err) == 0)
        return 0;
    terminal_complain("%s", err.message);
    if (starter.fd >= 0)
        channel_send(&starter, rpc_answer(NULL, NULL, &err), &err);
    return usable ? 1 : 2;
}
