#include "ask.h"
#include "base/path.h"
#include "build_budget.h"
#include "moment.h"

static int run(const struct invocation *invocation)
{
    const json_t *output = json_object_get(invocation->options, "output");
    AUTO_FREE char *path = json_bytes(output);
    json_auto_t *params = json_pack("{s:o}", "folder", absolute_path("."));
    bool to_file = path && !equals(path, "-");
    struct error err;
    int status;

    if (moment_add(invocation, "since", params, &err) < 0 || build_budget_add(invocation, params, &err) < 0)
        return refuse(&err);
    AUTO_FREE char *real = to_file ? path_behind_links(path) : NULL;
    if (real)
        json_object_set_new(params, "file", absolute_path(real));
    json_auto_t *result = ask_daemon("baseline", json_incref(params), &status);
    if (result && (to_file || !invocation->json))
        status = write_output(output, json_get_string(result, "text"));
    long long compiles = json_get_integer(result, "compiles"), kernels = json_get_integer(result, "kernels");
    if (status == 0 && invocation->json)
        print_json(result);
    else if (status == 0 && to_file)
        terminal_print(stdout, "Wrote %s: %lld compile%s, %lld kernel%s.\n", path, compiles, plural(compiles),
                       kernels, plural(kernels));
    const json_t *dropped = json_object_get(result, "dropped");
    if (status == 0 && json_array_size(dropped))
        terminal_complain("warning: it no longer holds %s%s, since no compile of that is in the history; build "
                          "everything, and write it again",
                          json_string_value(json_array_get(dropped, 0)),
                          json_array_size(dropped) > 1 ? " and more" : "");
    return status;
}

const struct cli_command cmd_baseline = {
    .name = "baseline",
    .synopsis = "[--max-cpu DUR] [--max-code SIZE] [--since WHEN] -o FILE",
    .summary = "write what the compiles under this folder cost, for `check`",
    .help = "  -o, --output FILE  the file to commit (default: stdout)\n"
            "  --max-cpu DUR, --max-code SIZE  a budget for the whole build, which the file keeps from then "
            "on\n" SINCE_HELP,
    .options =
        (const struct option_spec[]){{"output", OPTION_VALUE}, BUILD_BUDGET_OPTIONS, {"since", OPTION_VALUE}, {0}},
    .run = run,
};
