#include "ask.h"

static int run(const struct invocation *invocation)
{
    int status;

    if (!operand_at(invocation, 0))
        return misuse("cancel", "name the job by the key that `ptxwatch status` shows");
    json_auto_t *result =
        ask_daemon("cancel", json_pack("{s:o}", "key", json_of_string(operand_at(invocation, 0))), &status);
    if (result && !json_get_integer(result, "cancelled"))
        return misuse("cancel", "no job with that key runs or waits");
    if (result && invocation->json)
        print_json(result);
    return status;
}

const struct cli_command cmd_cancel = {
    .name = "cancel",
    .synopsis = "KEY",
    .summary = "cancel a job that runs or waits",
    .help = "  KEY              as `ptxwatch status` shows it\n",
    .most_operands = 1,
    .run = run,
};
