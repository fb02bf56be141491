#include "ask.h"
#include "render.h"
#include "render_why.h"

static int print_patch(const json_t *answer)
{
    const json_t *fix = json_get_present(json_array_get(json_object_get(answer, "causes"), 0), "fix");

    if (!fix)
        terminal_complain("there is no patch; the verdict is %s, and `ptxwatch why` without --patch tells more",
                          render_text(answer, "verdict"));
    else
        render_patch_alone(fix, json_get_string(answer, "cwd"));
    return 0;
}

static int run(const struct invocation *invocation)
{
    json_auto_t *params = json_object();
    struct error err;
    int status;

    json_copy_keys(params, invocation->options, "metric match");
    add_path(invocation, "repro", params);
    if (add_subject(invocation, params, &err) < 0 ||
        add_duration(invocation, "budget", params, "budget_s", &err) < 0)
        return refuse(&err);
    if (invocation->json || !json_object_get(invocation->options, "patch"))
        return ask_and_print(invocation, "why", json_incref(params), render_why);
    json_auto_t *answer = ask_daemon("why", json_incref(params), &status);
    return answer ? print_patch(answer) : status;
}

const struct cli_command cmd_why = {
    .name = "why",
    .synopsis = "[--metric M] [--match REGEX] [--budget DUR] [--patch] [--repro DIR] [JOB | -- COMMAND ARG...]",
    .summary = "find the lines that make a compile slow, large or fail, and a fix",
    .help =
        "  JOB              an id, `last` (the default), or a source for its newest job\n"
        "  --metric M       time, memory, spills, registers, code or error (default: what is wrong with the job)\n"
        "  --match REGEX    explain the compiler's message that matches\n"
        "  --budget DUR     give what is known after this long (default: 10m); so does Ctrl-C\n"
        "  --patch          print only the best patch, for `patch -p1` in the job's folder\n"
        "  --repro DIR      also write a reproducer for a bug report\n",
    .options = (const struct option_spec[]){{"metric", OPTION_VALUE},
                                            {"match", OPTION_VALUE},
                                            {"budget", OPTION_VALUE},
                                            {"patch", OPTION_FLAG},
                                            {"repro", OPTION_VALUE},
                                            {0}},
    .most_operands = 1,
    .takes_command = true,
    .run = run,
};
