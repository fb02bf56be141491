#include "ask.h"

static void add_gauges(struct text *text, const json_t *daemon)
{
    static const struct {
        const char *name, *key, *help;
    } gauges[] = {
        {"running_jobs", "running", "Jobs that run now."},
        {"queued_jobs", "queued", "Jobs that wait now."},
        {"slots", "slots", "Jobs that may run at once."},
        {"pool_bytes", "pool_bytes", "Memory that all jobs together may use."},
        {"used_bytes", "used_bytes", "Memory that they use now."},
    };

    for (size_t i = 0; i < COUNT(gauges); i++)
        text_printf(text, "# HELP ptxwatch_%1$s %2$s\n# TYPE ptxwatch_%1$s gauge\nptxwatch_%1$s %3$lld\n",
                    gauges[i].name, gauges[i].help, (long long)json_get_integer(daemon, gauges[i].key));
}

static int run(const struct invocation *invocation)
{
    AUTO_TEXT struct text text = {0};
    int status;
    json_auto_t *stored = ask_daemon("metrics", NULL, &status);
    json_auto_t *daemon = stored ? ask_daemon("status", NULL, &status) : NULL;

    if (!daemon)
        return status;
    add_gauges(&text, daemon);
    text_puts(&text, json_get_string(stored, "text"));
    json_set_string(stored, "text", text.data);
    if (invocation->json)
        print_json(stored);
    else
        terminal_print_unbroken(stdout, "%s", text.data);
    return 0;
}

const struct cli_command cmd_metrics = {
    .name = "metrics",
    .synopsis = "",
    .summary = "print totals, the costliest files and the load, for Prometheus",
    .run = run,
};
