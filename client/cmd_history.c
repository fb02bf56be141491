#include "ask.h"
#include "render.h"

#include <time.h>

static void add_local_time(struct grid *grid, const char *timestamp)
{
    struct tm parts = {0};
    char text[32] = "-";

    if (strptime(timestamp, "%FT%T", &parts)) {
        time_t moment = timegm(&parts);

        strftime(text, sizeof(text), "%F %T", localtime_r(&moment, &parts));
    }
    grid_add(grid, "%s", text);
}

static void render(const json_t *jobs)
{
    struct grid grid = {0};
    size_t index;
    json_t *job;

    if (!json_array_size(jobs)) {
        puts("No jobs yet. Put ptxwatch in front of a compile: ptxwatch nvcc ...");
        return;
    }
    strings_add_split(&grid.cells, "JOB,STARTED,OUTCOME,WALL,CPU,MEMORY,SOURCE", ',');
    json_array_foreach (jobs, index, job) {
        grid_add(&grid, "%s", render_count(job, "id").text);
        add_local_time(&grid, render_text(job, "started_at"));
        grid_add(&grid, "%s", render_text(job, "outcome"));
        grid_add(&grid, "%s", render_duration(job, "wall_s").text);
        grid_add(&grid, "%s", render_duration(job, "cpu_s").text);
        grid_add(&grid, "%s", render_size(job, "peak_bytes").text);
        strings_add_owned(&grid.cells, render_subject(job));
    }
    grid_print(&grid, "rllrrrl", 0);
}

static int run(const struct invocation *invocation)
{
    const char *text = json_get_string(invocation->options, "limit");
    int64_t limit = 50;
    struct error err;

    if (text && units_parse_count(text, 1000000, &limit, &err) < 0) {
        error_wrap(&err, "--limit");
        return refuse(&err);
    }
    return ask_and_print(invocation, "history", json_pack("{s:I}", "limit", (json_int_t)limit), render);
}

const struct cli_command cmd_history = {
    .name = "history",
    .synopsis = "[--limit N]",
    .summary = "list the newest jobs",
    .help = "  --limit N        how many (default: 50)\n",
    .options = (const struct option_spec[]){{"limit", OPTION_VALUE}, {0}},
    .run = run,
};
