#include "keeper/record.h"

#include "base/clock.h"
#include "base/units.h"
#include "nvcc/diagnostics.h"
#include "nvcc/images.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_DIAGNOSTIC_BYTES (8 * KIB)

json_t *record_begin(const struct command *command, char *const *argv, const json_t *variables)
{
    json_t *kept = json_object();
    uint64_t random = 0;

    if (getrandom(&random, sizeof(random), GRND_NONBLOCK) < 0)
        random = (uint64_t)(clock_steady_s() * 1e9);
    AUTO_FREE char *key = xformat("%016llx%x", (unsigned long long)random, (unsigned)getpid());
    json_copy_keys(kept, variables, RECORD_VARIABLES);
    return json_pack("{s:s,s:o,s:o,s:o,s:o,s:o,s:s}", "key", key, "argv", json_of_strings(argv), "cwd",
                     json_of_string(command->cwd), "env", kept, "source",
                     json_of_string(command->sources.count ? command->sources.at[0] : NULL), "output",
                     json_of_string(command->outputs.count ? command->outputs.at[0] : NULL), "started_at",
                     clock_timestamp().text);
}

static bool compiler_crashed(int exit_code, const char *messages)
{
    struct failure failure;
    int number = exit_code - 128;

    diagnostics_find_failure(messages, &failure);
    bool said_so = failure.kind == FAILURE_CRASH;
    diagnostics_fini(&failure);
    return said_so || number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL ||
           number == SIGKILL;
}

static const char *outcome_of(const struct command *command, const struct watch *watch, const char *messages,
                              int *exit_code)
{
    static const struct {
        const char *outcome;
        int exit_code;
    } stopped[] = {
        [ENDED_MEMORY] = {"memory_limit", EXIT_MEMORY_LIMIT},
        [ENDED_TIME] = {"time_limit", EXIT_TIME_LIMIT},
        [ENDED_CPU] = {"cpu_limit", EXIT_TIME_LIMIT},
        [ENDED_CANCELLED] = {"cancelled", -1},
    };

    if (watch->ending != ENDED_ITSELF) {
        *exit_code = stopped[watch->ending].exit_code;
        return stopped[watch->ending].outcome;
    }
    if (WIFSIGNALED(watch->wait_status)) {
        *exit_code = 128 + WTERMSIG(watch->wait_status);
        return "crashed";
    }
    *exit_code = WEXITSTATUS(watch->wait_status);
    if (*exit_code == 0)
        return "ok";
    return command->compiler != COMPILER_NONE && compiler_crashed(*exit_code, messages) ? "crashed" : "error";
}

static json_t *read_kernels(const struct command *command)
{
    kernel_list kernels = {0};
    struct error err;

    /* A plain link only gathers kernels that their own compiles have recorded. */
    if (command->sources.count || command->compiler == COMPILER_NVLINK || command_find(command, "-dlink") ||
        command_find(command, "-dlto"))
        VEC_EACH (output, &command->outputs)
            images_read_kernels(*output, &kernels, &err);
    json_t *array = cubin_kernels_json(&kernels);
    cubin_free_kernels(&kernels);
    return array;
}

static void add_figures(json_t *record, const struct command *command, struct watch *watch)
{
    bool single_tool = command->compiler == COMPILER_PTXAS || command->compiler == COMPILER_NVLINK;

    if (single_tool && watch->stages.count <= 1)
        stages_set_only(&watch->stages, command->words.at + command->compiler_word, watch->wall_s, watch->cpu_s,
                        watch->peak_bytes);
    json_object_set_new(record, "wall_s", json_of_seconds(watch->wall_s));
    json_object_set_new(record, "cpu_s", json_of_seconds(watch->cpu_s));
    json_object_set_new(record, "peak_bytes", json_of_known(watch->peak_bytes ? watch->peak_bytes : -1));
    json_object_set_new(record, "stages", stages_json(&watch->stages));

    const struct stage *stage = stages_heaviest(&watch->stages, watch->ending == ENDED_MEMORY);
    if (stage && watch->ending != ENDED_ITSELF) {
        json_object_set_new(record, "stopped_tool", json_of_string(stage->tool));
        json_object_set_new(record, "stopped_arch", json_of_string(stage->arch));
    }
}

void record_finish(json_t *record, const struct command *command, struct watch *watch, const char *messages)
{
    int exit_code;
    const char *outcome = outcome_of(command, watch, messages, &exit_code);

    json_object_set_new(record, "outcome", json_string(outcome));
    json_object_set_new(record, "exit_code", json_of_known(exit_code));
    json_object_set_new(record, "limits", limits_json(&watch->limits));
    if (watch->ending == ENDED_ITSELF && WIFSIGNALED(watch->wait_status))
        json_object_set_new(record, "signal", json_integer(WTERMSIG(watch->wait_status)));
    if (watch->root > 0)
        add_figures(record, command, watch);
    /* Other commands may print anything, secrets too. */
    if (command->compiler == COMPILER_NONE)
        return;
    if (exit_code == 0)
        json_object_set_new(record, "kernels", read_kernels(command));
    json_object_set_new(record, "olimit", diagnostics_olimit_json(messages));
    if (messages[0] && (exit_code != 0 || json_get_present(record, "olimit")))
        json_object_set_new(record, "diagnostics",
                            json_of_bytes(messages, strnlen(messages, MOST_DIAGNOSTIC_BYTES)));
}
