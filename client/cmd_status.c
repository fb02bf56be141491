#include "ask.h"
#include "render.h"

static void render(const json_t *status)
{
    struct grid grid = {0};
    size_t index;
    json_t *job;

    terminal_print(stdout, "ptxwatchd %s, pid %s\n  jobs     %s running, %s queued, %s at once\n",
                   render_text(status, "version"), render_count(status, "pid").text,
                   render_count(status, "running").text, render_count(status, "queued").text,
                   render_count(status, "slots").text);
    if (json_get_present(status, "pool_bytes"))
        printf("  pool     %s\n", render_size(status, "pool_bytes").text);
    if (json_get_bool(status, "searching"))
        puts("  why      searching in the background");
    terminal_print(stdout, "  limits   enforced by %s\n  socket   %s\n  history  %s\n",
                   render_text(status, "enforcement"), render_text(status, "socket"),
                   render_text(status, "database"));
    json_array_foreach (json_object_get(status, "jobs"), index, job) {
        if (index == 0) {
            putchar('\n');
            strings_add_split(&grid.cells, "STATE,FOR,SOURCE", ',');
        }
        grid_add(&grid, "%s", render_text(job, "state"));
        grid_add(&grid, "%s", render_duration(job, "for_s").text);
        strings_add_owned(&grid.cells, render_subject(job));
    }
    grid_print(&grid, "lrl", 2);
}

static int run(const struct invocation *invocation)
{
    return ask_and_print(invocation, "status", NULL, render);
}

const struct cli_command cmd_status = {
    .name = "status",
    .synopsis = "",
    .summary = "show the daemon, and the jobs that run or wait",
    .run = run,
};
