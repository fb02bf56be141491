#include "advice/attempt.h"

#include "advice/thresholds.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/symbols.h"

#include <string.h>

enum { MOST_MESSAGE_BYTES = 65536, MOST_ERROR_BYTES = 200 };

#define MOST_OBJECT_BYTES (512 * MIB)

static void drop_options(struct snapshot *snapshot, const char *cwd, const char *dropped)
{
    struct strings words = {0};
    struct command command;

    command_parse(&command, snapshot->words.at, cwd);
    for (size_t i = 0; i <= command.compiler_word; i++)
        strings_add(&words, command.words.at[i]);
    VEC_EACH (argument, &command.arguments)
        if (!among(argument->name, dropped) && !among(command.words.at[argument->first], dropped))
            command_copy_argument(&command, argument, &words);
    command_fini(&command);
    strings_fini(&snapshot->words);
    snapshot->words = words;
}

static int add_files_of(struct snapshot *snapshot, const char *folder, const char *name, struct error *err)
{
    struct snapshot other;
    int rc = snapshot_load(&other, folder, name, err);

    VEC_EACH (file, &other.files) {
        if (rc == 0 && !snapshot_find(snapshot, file->path)) {
            VEC_PUSH(&snapshot->files, *file);
            *file = (struct snapshot_file){0};
        }
    }
    snapshot_fini(&other);
    return rc;
}

/* No job names the new snapshot, so the next pruning removes it. */
static int derive_snapshot(struct workbench *bench, const char *dropped, const compile_list *companions,
                           struct error *err)
{
    const char *folder = bench->question.home->snapshots;
    struct snapshot snapshot;
    int rc = snapshot_load(&snapshot, folder, bench->job.snapshot, err);

    if (rc == 0 && dropped)
        drop_options(&snapshot, bench->job.cwd, dropped);
    for (size_t i = 0; rc == 0 && companions && i < companions->count; i++)
        rc = add_files_of(&snapshot, folder, companions->at[i]->job.snapshot, err);
    rc = rc < 0 ? rc : snapshot_save(&snapshot, folder, &bench->snapshot, err);
    bench->job.snapshot = bench->snapshot.hex;
    snapshot_fini(&snapshot);
    return rc;
}

int workbench_init(struct workbench *bench, const struct question *question, const struct compile *compile,
                   const char *dropped, const compile_list *companions, struct error *err)
{
    *bench = (struct workbench){.compile = compile, .job = *question->job, .question = *question};
    bench->question.job = &bench->job;
    if ((dropped || companions) && derive_snapshot(bench, dropped, companions, err) < 0)
        return err->code;
    return subject_init(&bench->subject, &bench->question, err);
}

void workbench_fini(struct workbench *bench)
{
    if (bench->subject.question)
        subject_fini(&bench->subject);
}

json_t *attempt_measurement_json(const struct measurement *measured)
{
    static const char *const outcomes[] = {[RESULT_UNKNOWN] = "lost",
                                           [RESULT_OK] = "ok",
                                           [RESULT_FAILED] = "error",
                                           [RESULT_OVER_TIME] = "cpu_limit",
                                           [RESULT_OVER_MEMORY] = "memory_limit"};
    const char *messages = measured->result == RESULT_FAILED ? measured->messages : "";
    json_t *stages = json_array();

    VEC_EACH (stage, &measured->stages)
        json_array_append_new(stages, json_pack("{s:o,s:o,s:f,s:f}", "tool", json_of_string(stage->tool), "arch",
                                                json_of_string(stage->arch), "cpu_s", stage->cpu_s, "peak_bytes",
                                                stage->peak_bytes));
    return json_pack("{s:s,s:f,s:f,s:f,s:o,s:o}", "outcome", outcomes[measured->result], "cpu_s", measured->cpu_s,
                     "wall_s", measured->wall_s, "peak_bytes", measured->peak_bytes, "stages", stages, "messages",
                     json_of_bytes(messages, strnlen(messages, MOST_MESSAGE_BYTES)));
}

/* Of the kernels that do something. */
static double code_bytes_of(const struct measurement *compile)
{
    double bytes = 0;

    VEC_EACH (kernel, &compile->kernels)
        bytes += kernel->code_bytes > EMPTY_KERNEL_BYTES ? (double)kernel->code_bytes : 0;
    return bytes;
}

/* The job's own object serves, unless a later job has written it again. */
static bool links_alike(const struct workbench *bench, const struct text *object)
{
    const char *path = bench->compile->output;
    AUTO_TEXT struct text old = {0};
    job_list producers = {0};

    if (path)
        bench->question.producer_of(path, &producers);
    bool is_own = producers.count && producers.at->id == bench->job.id;
    job_free_list(&producers);
    return !is_own || files_read(path, MOST_OBJECT_BYTES, &old, &(struct error){0}) < 0 ||
           symbols_can_replace(object, &old);
}

json_t *attempt_compile(struct workbench *bench, const struct change *change, const struct measurement *before,
                        double cpu_s)
{
    struct subject *subject = &bench->subject;
    struct variant variant = {DEPTH_WHOLE, .flags = change->flags, .wants_output = true};

    if (!change_edits_for(change, &subject->program, &variant.edits)) {
        edits_fini(&variant.edits);
        return json_pack("{s:s,s:s}", "outcome", "error", "messages", "error: a file changed during the build");
    }
    const struct probe *probe = prober_wait(&subject->prober, subject_ask(subject, variant, cpu_s));
    const struct measurement *after = &probe->measured;
    double lost_bytes = code_bytes_of(before) - code_bytes_of(after);
    json_t *json = attempt_measurement_json(after);
    json_object_update_new(json, json_pack("{s:b,s:f,s:b}", "same_code",
                                           !after->kernels.count || measurement_same_code(before, after),
                                           "lost_bytes", lost_bytes, "links_alike",
                                           probe_compiled(probe) && links_alike(bench, &probe->output)));
    return json;
}

json_t *attempt_compile_again(struct workbench *bench, const struct change *change)
{
    return attempt_compile(bench, change, &bench->job.measured, 10 + 3 * bench->job.measured.cpu_s);
}

static json_t *try_change(const struct question *question, const struct compile *compile, const void *data,
                          struct error *err)
{
    const struct change *change = data;
    struct workbench bench;
    json_t *result = workbench_init(&bench, question, compile, change->dropped, NULL, err) < 0
                         ? NULL
                         : attempt_compile_again(&bench, change);

    workbench_fini(&bench);
    return result;
}

struct attempt attempt_read(const struct compile *compile, const json_t *json)
{
    struct attempt attempt = {.compile = compile,
                              .same_code = json_get_bool(json, "same_code"),
                              .keeps_kernels = json_get_number(json, "lost_bytes") <= 0,
                              .links_alike = json_get_bool(json, "links_alike"),
                              .lost_bytes = json_get_number(json, "lost_bytes")};

    measurement_read(&attempt.after, json);
    return attempt;
}

void attempts_run(struct tasks *tasks, const char *activity, const struct change *change,
                  const compile_list *compiles, attempt_list *attempts)
{
    json_auto_t *results = tasks_collect(
        tasks, &(struct task_plan){.activity = activity, .run = try_change, .data = change}, compiles);

    JSON_EACH (result, results)
        VEC_PUSH(attempts, attempt_read(compiles->at[result_index], result));
}

bool attempt_compiled(const struct attempt *attempt)
{
    return attempt->after.result == RESULT_OK;
}

bool attempt_changes_nothing(const struct attempt *attempt)
{
    return attempt_compiled(attempt) && attempt->same_code && attempt->keeps_kernels && attempt->links_alike;
}

char *attempt_error(const struct attempt *attempt)
{
    const char *name = path_base(attempt->compile->job.source), *error = strstr(attempt->after.messages, "error");

    if (measurement_was_stopped(&attempt->after))
        return xformat("%s then passes its limit", name);
    if (attempt_compiled(attempt))
        return xformat(attempt->links_alike ? "%s then has other kernels" : "%s then has other symbols", name);
    if (!error)
        return xformat("%s wasn't compiled to the end", name);
    size_t length = strcspn(error, "\n");
    return xformat("%s then fails with %.*s", name, length < MOST_ERROR_BYTES ? (int)length : MOST_ERROR_BYTES,
                   error);
}

void attempts_fini(attempt_list *attempts)
{
    VEC_EACH (attempt, attempts)
        measurement_fini(&attempt->after);
    free(attempts->at);
    *attempts = (attempt_list){0};
}
