#include "ask.h"
#include "protocol/order.h"
#include "render.h"
#include "render_timeline.h"

static void render_stages(const json_t *stages)
{
    struct grid grid = {0};
    size_t index;
    json_t *stage;

    strings_add_split(&grid.cells, "STAGE,ARCH,WALL,CPU,MEMORY", ',');
    json_array_foreach (stages, index, stage) {
        grid_add(&grid, "%s", render_text(stage, "tool"));
        grid_add(&grid, "%s", render_text(stage, "arch"));
        grid_add(&grid, "%s", render_duration(stage, "wall_s").text);
        grid_add(&grid, "%s", render_duration(stage, "cpu_s").text);
        grid_add(&grid, "%s", render_size(stage, "peak_bytes").text);
    }
    putchar('\n');
    grid_print(&grid, "llrrr", 2);
}

static void render_kernels(const json_t *kernels)
{
    struct grid grid = {0};
    size_t index;
    json_t *kernel;

    strings_add_split(&grid.cells, "ARCH,REGISTERS,SPILLS,STACK,SHARED,CODE,KERNEL", ',');
    json_array_foreach (kernels, index, kernel) {
        grid_add(&grid, "%s", render_text(kernel, "arch"));
        grid_add(&grid, "%s", render_count(kernel, "registers").text);
        grid_add(&grid, "%s", render_count(kernel, "spill_count").text);
        grid_add(&grid, "%s", render_size(kernel, "stack_bytes").text);
        grid_add(&grid, "%s", render_size(kernel, "shared_bytes").text);
        grid_add(&grid, "%s", render_size(kernel, "code_bytes").text);
        grid_add(&grid, "%s", render_text(kernel, "name"));
    }
    putchar('\n');
    grid_print(&grid, "lrrrrrl", 2);
}

static void render_circumstances(const json_t *job)
{
    terminal_print(stdout, "  started  %s on %s", render_moment(job, "started_at").text,
                   render_text(job, json_get_string(job, "node") ? "node" : "host"));
    if (json_get_present(job, "build"))
        printf(", in build %s", render_count(job, "build").text);
    if (json_get_number(job, "queued_s") >= 0.1)
        printf(", after %s of waiting", render_duration(job, "queued_s").text);
    if (json_get_integer(job, "attempts") > 1)
        printf(", at attempt %s", render_count(job, "attempts").text);
    putchar('\n');
    if (json_get_string(job, "retry_flags"))
        terminal_print(stdout, "  retried  with %s, after it passed its limit\n", render_text(job, "retry_flags"));
    if (json_get_string(job, "git_commit"))
        terminal_print(stdout, "  commit   %.10s%s\n", render_text(job, "git_commit"),
                       json_get_bool(job, "git_dirty") ? ", with changes" : "");
    if (json_get_string(job, "toolkit"))
        terminal_print(stdout, "  toolkit  %s\n", render_text(job, "toolkit"));
}

static void render(const json_t *job)
{
    AUTO_FREE char *subject = render_subject(job);
    AUTO_FREE char *command = render_command(json_object_get(job, "argv"));
    AUTO_FREE char *stopped = order_limit_message(job);

    terminal_print(stdout, "job %s: %s\n  outcome  %s", render_count(job, "id").text, subject,
                   render_text(job, "outcome"));
    if (json_get_integer(job, "exit_code"))
        printf(" (exit status %s)", render_count(job, "exit_code").text);
    terminal_print(stdout, "\n  command  %s\n  folder   %s\n", command, render_text(job, "cwd"));
    render_circumstances(job);
    printf("  used     %s, %s of CPU, %s of memory\n", render_duration(job, "wall_s").text,
           render_duration(job, "cpu_s").text, render_size(job, "peak_bytes").text);
    render_timeline(job);
    if (json_array_size(json_object_get(job, "stages")))
        render_stages(json_object_get(job, "stages"));
    if (json_array_size(json_object_get(job, "kernels")))
        render_kernels(json_object_get(job, "kernels"));
    if (json_get_string(job, "diagnostics"))
        terminal_print(stdout, "\n%s", json_get_string(job, "diagnostics"));
    if (stopped)
        terminal_print(stdout, "\nptxwatch %s\n", stopped);
}

static int run(const struct invocation *invocation)
{
    json_t *job = job_name(operand_at(invocation, 0));

    return ask_and_print(invocation, "show", json_pack("{s:o}", "job", job), render);
}

const struct cli_command cmd_show = {
    .name = "show",
    .synopsis = "[JOB]",
    .summary = "show one job, with its stages and kernels",
    .help = "  JOB              an id, `last` (the default), or a source for its newest job\n",
    .most_operands = 1,
    .run = run,
};
