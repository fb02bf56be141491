#include "ask.h"
#include "launch_options.h"
#include "render.h"
#include "render_change.h"
#include "slurm_options.h"

#include <limits.h>

static bool wants_unproven;

static const json_t *best_of(const json_t *answer)
{
    return json_get_present(answer, "best")
               ? json_array_get(json_object_get(answer, "variants"), (size_t)json_get_integer(answer, "best"))
               : NULL;
}

static long long block_of(const json_t *variant)
{
    return json_integer_value(json_array_get(json_object_get(variant, "block"), 0));
}

static void add_row(struct grid *grid, const json_t *variant, bool is_best, bool measured)
{
    const char *rejected = json_get_string(variant, "rejected");

    grid_add(grid, "%s", is_best ? ">" : rejected ? "x" : json_get_bool(variant, "pareto") ? "*" : " ");
    grid_add(grid, "%s", render_count(variant, "registers").text);
    grid_add(grid, "%s", render_count(variant, "spill_count").text);
    grid_add(grid, "%s", render_size(variant, "code_bytes").text);
    grid_add(grid, "%s", render_duration(variant, "cpu_s").text);
    grid_add(grid, "%s", render_size(variant, "peak_bytes").text);
    if (measured) {
        bool ran = json_get_present(variant, "median_us");

        grid_add(grid, "%lld", block_of(variant));
        grid_add(grid, ran ? "%.0f%%" : "-", 100 * json_get_number(variant, "occupancy"));
        if (json_get_present(variant, "time_ratio"))
            grid_add(grid, "%.2f us, all %+.1f%%", json_get_number(variant, "median_us"),
                     100 * (json_get_number(variant, "time_ratio") - 1));
        else
            grid_add(grid, ran ? "%.2f us" : "-", json_get_number(variant, "median_us"));
    }
    grid_add(grid, "%s%s%.60s", render_text(variant, "label"), rejected ? ": " : "", rejected ? rejected : "");
}

static char *describe_block(const json_t *answer)
{
    const json_t *best = best_of(answer);

    if (block_of(best) == block_of(json_array_get(json_object_get(answer, "variants"), 0)))
        return NULL;
    return xformat("launch it with %lld blocks of %lld threads",
                   (long long)json_integer_value(json_array_get(json_object_get(best, "grid"), 0)), block_of(best));
}

static void render_advice(const json_t *answer)
{
    const json_t *best = best_of(answer);
    AUTO_FREE char *block = best ? describe_block(answer) : NULL;

    terminal_print(stdout, "\nRecommended: %s\n",
                   best ? render_text(best, "label") : "nothing; no variant compiled within the limits");
    if (best && !equals(json_get_string(best, "label"), "original")) {
        render_change_steps(best, INT_MAX);
        render_change_proof(best);
    }
    if (block)
        printf("    %s\n", block);
    if (equals(json_get_string(best, "outputs"), "unverified"))
        render_paragraph(0, "The outputs are unverified: this launch writes nothing but NaNs, or differs from one "
                            "launch to the next.");
    if (json_get_string(answer, "reference_flags"))
        terminal_print(
            stdout,
            "Outputs were compared with a low-optimisation build (%s), since the original is over the limits.\n",
            render_text(answer, "reference_flags"));
    if (json_get_string(answer, "unmeasured"))
        terminal_print(stdout, "No kernel was timed, so this goes by the compile alone: %s\n",
                       render_text(answer, "unmeasured"));
    if (!json_get_bool(answer, "complete"))
        puts("The sweep was cut short; asking again goes on from here.");
}

static void render(const json_t *answer)
{
    bool measured = json_get_present(answer, "device");
    struct grid grid = {0};
    json_t *variant;
    size_t index;

    terminal_print(stdout, "%s%s%s\n\n", render_name(answer, "kernel"), measured ? " on " : "",
                   measured ? render_text(answer, "device") : "");
    strings_add_split(&grid.cells,
                      measured ? " ,REGS,SPILLS,CODE,COMPILE,MEMORY,BLOCK,OCCUPANCY,KERNEL,VARIANT"
                               : " ,REGS,SPILLS,CODE,COMPILE,MEMORY,VARIANT",
                      ',');
    json_array_foreach (json_object_get(answer, "variants"), index, variant)
        add_row(&grid, variant, variant == best_of(answer), measured);
    grid_print(&grid, measured ? "lrrrrrrrrl" : "lrrrrrl", 0);
    puts("\n> recommended   * on the Pareto front   x rejected");
    render_advice(answer);
}

static void render_patch(const json_t *answer)
{
    AUTO_FREE char *block = best_of(answer) ? describe_block(answer) : NULL;

    if (json_get_string(best_of(answer), "patch") && !change_text_is_proven(best_of(answer)) && !wants_unproven)
        terminal_complain("there is no proven patch; --patch --unproven prints the recommended one. %s",
                          render_text(best_of(answer), "check_first"));
    else if (best_of(answer))
        render_change_patch(best_of(answer), json_get_string(answer, "cwd"));
    else
        terminal_complain("there is no patch: no variant compiled within the limits");
    if (block)
        terminal_complain("%s", block);
}

static int run(const struct invocation *invocation)
{
    json_auto_t *params = json_pack("{s:o}", "launch", launch_options_json(invocation));
    struct error err;

    json_copy_keys(params, invocation->options, "exhaustive");
    add_subject(invocation, params);
    if (add_duration(invocation, "budget", params, "budget_s", &err) < 0)
        return refuse(&err);
    wants_unproven = json_object_get(invocation->options, "unproven");
    return ask_and_print(invocation, "tune", json_incref(params),
                         json_object_get(invocation->options, "patch") ? render_patch : render);
}

const struct cli_command cmd_tune = {
    .name = "tune",
    .synopsis = "[LAUNCH] [--patch [--unproven]] [--budget DUR] [--exhaustive] (JOB | -- COMMAND ARG...)",
    .summary = "weigh compile cost against kernel speed, over unrolling, inlining, registers and blocks",
    .help = LAUNCH_HELP
    "  --patch          print only the recommended patch\n"
    "  --unproven       with --patch, print it even if it isn't proven\n"
    "  --budget DUR     give what is known after this long (default: 10m)\n"
    "  --exhaustive     try every combination, instead of one axis at a time\n" PROBE_HELP GPU_NODE_HELP SLURM_HELP,
    .options = (const struct option_spec[]){LAUNCH_OPTIONS,
                                            PROBE_OPTIONS,
                                            GPU_NODE_OPTIONS,
                                            SLURM_OPTIONS,
                                            {"patch", OPTION_FLAG},
                                            {"unproven", OPTION_FLAG},
                                            {"budget", OPTION_VALUE},
                                            {"exhaustive", OPTION_FLAG},
                                            {0}},
    .most_operands = 1,
    .takes_command = COMMAND_OR_JOB,
    .run = run,
};
