/* `export` and `import`. */
#include "ask.h"
#include "base/path.h"
#include "moment.h"
#include "render.h"

static void print_counts(const char *verb, const json_t *counts)
{
    printf("%s jobs: %s, searches: %s, runs: %s, tunings: %s", verb, render_count(counts, "jobs").text,
           render_count(counts, "searches").text, render_count(counts, "runs").text,
           render_count(counts, "tunings").text);
    printf(json_get_integer(counts, "known") ? "; known already: %s\n" : "\n", render_count(counts, "known").text);
}

static void render_exported(const json_t *counts)
{
    print_counts("Exported", counts);
}

static int run_export(const struct invocation *invocation)
{
    AUTO_FREE char *output = json_get_bytes(invocation->options, "output");
    const char *path = output ? output : operand_at(invocation, 0);
    struct error err;

    if (!path || equals(path, "-"))
        return misuse("export", "name a file for it, as in -o history.jsonl");
    AUTO_FREE char *real = path_behind_links(path);
    json_auto_t *params = json_pack("{s:o}", "file", absolute_path(real));
    if (moment_add(invocation, "since", params, &err) < 0)
        return refuse(&err);
    return ask_and_print(invocation, "export", json_incref(params), render_exported);
}

static int run_import(const struct invocation *invocation)
{
    json_auto_t *totals = json_object();
    const char *key;
    json_t *count;
    int status = 0;

    if (!operand_at(invocation, 0))
        return misuse("import", "name the files that `ptxwatch export` wrote");
    for (size_t i = 0; status == 0 && operand_at(invocation, i); i++) {
        json_auto_t *counts =
            ask_daemon("import", json_pack("{s:o}", "file", absolute_path(operand_at(invocation, i))), &status);

        json_object_foreach (counts, key, count)
            json_object_set_new(totals, key,
                                json_integer(json_get_integer(totals, key) + json_integer_value(count)));
    }
    if (invocation->json && status == 0)
        print_json(totals);
    else if (!invocation->json && json_object_size(totals))
        print_counts("Imported", totals);
    return status;
}

const struct cli_command cmd_export = {
    .name = "export",
    .synopsis = "[--since WHEN] -o FILE",
    .summary = "write the history to a file that another can import",
    .help = "  -o, --output FILE  JSON Lines, without the sources\n" SINCE_HELP,
    .options = (const struct option_spec[]){{"output", OPTION_VALUE}, {"since", OPTION_VALUE}, {0}},
    .most_operands = 1,
    .run = run_export,
};

const struct cli_command cmd_import = {
    .name = "import",
    .synopsis = "FILE...",
    .summary = "add exported histories to this one; twice adds nothing",
    .most_operands = SIZE_MAX,
    .run = run_import,
};
