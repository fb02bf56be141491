#include "ask.h"
#include "render.h"

static void render(const json_t *result)
{
    printf("Removed %s jobs, and kept %s old ones for their causes. The history takes %s.\n",
           render_count(result, "removed").text, render_count(result, "kept_for_causes").text,
           render_size(result, "bytes").text);
}

static int run(const struct invocation *invocation)
{
    return ask_and_print(invocation, "prune", json_pack("{s:O}", "options", invocation->options), render);
}

const struct cli_command cmd_prune = {
    .name = "prune",
    .synopsis = "[--max-age DUR] [--max-size SIZE]",
    .summary = "forget old jobs and their snapshots now, keeping those with a cause",
    .help = "  --max-age DUR    such as 90d (default: the config's, or none)\n"
            "  --max-size SIZE  of the database and the snapshots (default: the config's, or 4G)\n",
    .options = (const struct option_spec[]){{"max-age", OPTION_VALUE}, {"max-size", OPTION_VALUE}, {0}},
    .run = run,
};
