#include "keeper/record.h"

#include "base/checkout.h"
#include "base/clock.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/diagnostics.h"
#include "nvcc/images.h"
#include "nvcc/traits.h"

#include <string.h>
#include <sys/wait.h>

#define MOST_DIAGNOSTIC_BYTES (8 * KIB)

/* The caller frees it; NULL when it is unset. */
static char *variable(const json_t *variables, const char *name)
{
    if (variables)
        return json_get_bytes(variables, name);
    return getenv(name) ? xstrdup(getenv(name)) : NULL;
}

static void add_environment(json_t *record, const json_t *variables)
{
    AUTO_FREE char *host = variable(variables, "PTXWATCH_HOST");
    AUTO_FREE char *build = variable(variables, "PTXWATCH_BUILD_ID");
    AUTO_STRINGS struct strings names = {0};
    json_t *kept = json_object();

    strings_add_split(&names, RECORD_VARIABLES, ' ');
    VEC_EACH (name, &names) {
        AUTO_FREE char *value = variable(variables, *name);

        if (value)
            json_set_string(kept, *name, value);
    }
    json_object_set_new(record, "env", kept);
    json_set_string(record, "host", host && host[0] ? host : machine_name());
    if (build && build[0])
        json_object_set_new(record, "build",
                            json_pack("{s:o,s:o}", "key", json_of_string(build), "name", json_of_string(build)));
}

static void add_target(json_t *record, const struct command *command)
{
    struct checkout checkout;

    checkout_find(&checkout, command->sources.at[0]);
    const json_t *env = json_object_get(record, "env");
    AUTO_FREE char *before = json_get_bytes(env, "NVCC_PREPEND_FLAGS"),
                   *after = json_get_bytes(env, "NVCC_APPEND_FLAGS");
    AUTO_FREE char *flags = traits_flags(command, checkout.root, before, after);
    json_set_string(record, "source", command->sources.at[0]);
    json_set_string(record, "file", checkout_name(&checkout, command->sources.at[0]));
    json_set_string(record, "project", checkout.project);
    json_set_string(record, "flags", flags);
    checkout_fini(&checkout);
}

/* nvcc's variables may add threads and architectures to those of the command. */
static void add_parallelism(json_t *record, const struct command *command)
{
    const json_t *env = json_object_get(record, "env");
    AUTO_FREE char *before = json_get_bytes(env, "NVCC_PREPEND_FLAGS");
    AUTO_FREE char *after = json_get_bytes(env, "NVCC_APPEND_FLAGS");
    struct command whole = {0};

    if (before || after) {
        command_merge_variables(&whole, command, before, after);
        command = &whole;
    }
    int cores = machine_cores(), pipelines = traits_pipelines(command, cores);
    json_object_update_new(record, json_pack("{s:i,s:i}", "pipelines", pipelines, "cores",
                                             pipelines * traits_cores_each(command, cores)));
    command_fini(&whole);
}

json_t *record_begin(const char *key, const struct command *command, char *const *argv, const json_t *variables)
{
    json_t *record = json_pack("{s:s,s:o,s:o,s:o,s:s,s:b,s:b}", "key", key, "argv", json_of_strings(argv), "cwd",
                               json_of_string(command->cwd), "output",
                               json_of_string(command->outputs.count ? command->outputs.at[0] : NULL), "started_at",
                               clock_timestamp().text, "is_compile", command->compiler != COMPILER_NONE,
                               "repeatable", traits_is_repeatable(command));

    add_environment(record, variables);
    add_parallelism(record, command);
    if (command->sources.count)
        add_target(record, command);
    return record;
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

static const char *outcome_of(const struct command *command, const struct usage *usage, const char *messages,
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
        [ENDED_EVICTED] = {"cancelled", -1},
    };

    if (usage->ending != ENDED_ITSELF) {
        *exit_code = stopped[usage->ending].exit_code;
        return stopped[usage->ending].outcome;
    }
    if (WIFSIGNALED(usage->wait_status)) {
        *exit_code = 128 + WTERMSIG(usage->wait_status);
        return "crashed";
    }
    *exit_code = WEXITSTATUS(usage->wait_status);
    if (*exit_code == 0)
        return "ok";
    return command->compiler != COMPILER_NONE && compiler_crashed(*exit_code, messages) ? "crashed" : "error";
}

static json_t *read_kernels(const struct command *command, bool is_probe)
{
    /* A search compares figures, so a function must count whether or not it still spills. */
    enum cubin_scope scope =
        is_probe && traits_is_relocatable(command) ? WITH_ALL_FUNCTIONS : WITH_SPILLING_FUNCTIONS;
    kernel_list kernels = {0};
    struct error err;

    /* A plain link only gathers kernels that their own compiles have recorded. */
    if (command->sources.count || (command->mode && !equals(command->mode, "-lib")) ||
        command->compiler == COMPILER_NVLINK || command->compiler == COMPILER_NVJITLINK ||
        command_find(command, "-dlink") || command_find(command, "-dlto"))
        VEC_EACH (output, &command->outputs)
            images_read_kernels(*output, scope, &kernels, &err);
    json_t *array = cubin_kernels_json(&kernels);
    cubin_free_kernels(&kernels);
    return array;
}

/* A cache that answers runs the preprocessor at most. */
static bool was_cached(const struct command *command, const struct usage *usage)
{
    bool compiled = false;

    VEC_EACH (stage, &usage->stages)
        compiled |= among(stage->tool, "cicc ptxas cudafe++") || starts_with(stage->tool, "clang");
    return !compiled && among(path_base(command->words.at[0]), "ccache sccache") && usage->ending == ENDED_ITSELF &&
           usage->wait_status == 0;
}

static void add_figures(json_t *record, const struct command *command, struct usage *usage)
{
    bool single_tool = command->compiler == COMPILER_PTXAS || command->compiler == COMPILER_NVLINK;

    if (single_tool && usage->stages.count <= 1)
        stages_set_only(&usage->stages, command->words.at + command->compiler_word, usage->wall_s, usage->cpu_s,
                        usage->peak_bytes);
    json_object_set_new(record, "wall_s", json_of_seconds(usage->wall_s));
    json_object_set_new(record, "cpu_s", json_of_seconds(usage->cpu_s));
    json_object_set_new(record, "peak_bytes", json_of_known(usage->peak_bytes ? usage->peak_bytes : -1));
    json_object_set_new(record, "stages", stages_json(&usage->stages));
    json_object_set_new(record, "memory_curve", curve_json(&usage->curve));
    json_set_string(record, "enforcement", usage->in_cgroup ? "cgroup" : "sampling");
    json_object_set_new(record, "cached", json_boolean(was_cached(command, usage)));

    const struct stage *stage = stages_heaviest(&usage->stages, usage->ending == ENDED_MEMORY);
    if (stage && usage->ending != ENDED_ITSELF) {
        json_object_set_new(record, "stopped_tool", json_of_string(stage->tool));
        json_object_set_new(record, "stopped_arch", json_of_string(stage->arch));
    }
}

void record_finish(json_t *record, const struct command *command, struct usage *usage, const char *messages,
                   bool is_probe)
{
    int exit_code;
    const char *outcome = outcome_of(command, usage, messages, &exit_code);

    json_object_set_new(record, "outcome", json_string(outcome));
    json_object_set_new(record, "exit_code", json_of_known(exit_code));
    if (usage->ending == ENDED_ITSELF && WIFSIGNALED(usage->wait_status))
        json_object_set_new(record, "signal", json_integer(WTERMSIG(usage->wait_status)));
    if (usage->started)
        add_figures(record, command, usage);
    if (is_probe)
        json_object_set_new(record, "pace", pace_json(&usage->pace));
    /* Other commands may print anything, secrets too. */
    if (command->compiler == COMPILER_NONE)
        return;
    if (exit_code == 0)
        json_object_set_new(record, "kernels", read_kernels(command, is_probe));
    json_object_set_new(record, "olimit", diagnostics_olimit_json(messages));
    if (messages[0] && (exit_code != 0 || json_get_present(record, "olimit")))
        json_object_set_new(record, "diagnostics",
                            json_of_bytes(messages, strnlen(messages, MOST_DIAGNOSTIC_BYTES)));
}
