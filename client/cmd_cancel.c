#include "ask.h"

#include <string.h>

enum { LEAST_KEY_LENGTH = 6 };

/* `top` shows only a key's end where there is little room. Gives `end` itself unless it is one job's alone. */
static const char *whole_key(const json_t *jobs, const char *end)
{
    const char *found = end;
    int count = 0;

    JSON_EACH (job, jobs) {
        if (ends_with(json_get_string(job, "key"), end)) {
            found = json_get_string(job, "key");
            count++;
        }
    }
    return count == 1 && strlen(end) >= LEAST_KEY_LENGTH ? found : end;
}

static int run(const struct invocation *invocation)
{
    int status;

    if (!operand_at(invocation, 0))
        return misuse("cancel", "name the job by the key that `ptxwatch status` or `ptxwatch top` shows");
    json_auto_t *daemon = ask_daemon("status", NULL, &status);
    if (!daemon)
        return status;
    const char *key = whole_key(json_object_get(daemon, "jobs"), operand_at(invocation, 0));
    json_auto_t *result = ask_daemon("cancel", json_pack("{s:o}", "key", json_of_string(key)), &status);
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
    .help = "  KEY              as `ptxwatch status` or `ptxwatch top` shows it\n",
    .most_operands = 1,
    .run = run,
};
