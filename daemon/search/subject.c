#include "search/subject.h"

#include "base/machine.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/toolkit.h"
#include "probe/relink.h"
#include "source/program.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* A probe may pass a very low limit, since even an empty file needs about 200 MiB, and never takes the machine. */
#define LEAST_MEMORY_CAP (512 * MIB)
#define USUAL_MEMORY_CAP (4 * GIB)

static int load_snapshot(struct subject *subject, const char *cwd, struct error *err)
{
    const struct question *question = subject->question;
    const char *name = json_get_string(question->job, "snapshot");
    AUTO_STRINGS struct strings argv = {0};
    struct command given;

    if (name)
        return snapshot_load(&subject->snapshot, question->home->snapshots, name, err);
    json_to_strings(json_object_get(question->job ? question->job : question->params, "argv"), &argv);
    command_parse(&given, argv.at, cwd);
    snapshot_take(&subject->snapshot, &given);
    command_fini(&given);
    return 0;
}

static int check_command(const struct subject *subject, struct error *err)
{
    const struct command *command = &subject->command;
    const char *program = command->words.at[command->compiler_word];
    AUTO_FREE char *found = path_find_program(program, getenv("PATH"), command->cwd);

    if (command->compiler == COMPILER_NONE || !(command->sources.count + command->objects.count))
        return error_set(err, -EINVAL,
                         "`%s` isn't a compile of a source or a link of objects; give an nvcc or ptxas command, or "
                         "a job that was one",
                         program);
    if (!found)
        return error_set(err, -ENOENT, "cannot find %s; check the name, or add its folder to PATH", program);
    VEC_EACH (source, &command->sources)
        if (!snapshot_find(&subject->snapshot, *source))
            return error_set(err, -ENOENT, "cannot read %s; check the path", *source);
    return 0;
}

static void choose_memory_cap(struct subject *subject)
{
    const json_t *job = subject->question->job;
    double cap = fmin(USUAL_MEMORY_CAP, (double)machine_memory_bytes() * 0.4);

    if (equals(json_get_string(job, "outcome"), "ok")) /* It is known to fit. */
        cap = fmax(cap, json_get_number(job, "peak_bytes") * 1.25);
    if (subject->job_limits.memory_bytes)
        cap = fmin(cap, fmax((double)subject->job_limits.memory_bytes, LEAST_MEMORY_CAP));
    if (subject->question->slurm)
        cap =
            fmin(subject->job_limits.memory_bytes ? fmax((double)subject->job_limits.memory_bytes, LEAST_MEMORY_CAP)
                                                  : INFINITY,
                 (double)executor_slot_bytes(subject->question->slurm));
    subject->memory_cap = (int64_t)cap;
}

/* Cached probes are valid for the same sources, compiler, objects and compile variables. */
static struct digest identity_of(const struct subject *subject)
{
    static const char *const variables[] = {
        "PATH",       "CPATH", "CPLUS_INCLUDE_PATH", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
        "PTXAS_FLAGS"};
    AUTO_FREE char *program = path_find_program(subject->command.words.at[subject->command.compiler_word],
                                                getenv("PATH"), subject->command.cwd);
    AUTO_STRINGS struct strings files = {0};
    AUTO_TEXT struct text all = {0};
    struct stat status;

    text_printf(&all, "%s %s %s", snapshot_digest(&subject->snapshot).hex, subject->command.cwd,
                subject->toolkit ? subject->toolkit : "");
    for (size_t i = 0; i < COUNT(variables); i++)
        text_printf(&all, "\n%s", getenv(variables[i]) ? getenv(variables[i]) : "");
    strings_add(&files, program ? program : "");
    strings_add_all(&files, subject->command.objects.at);
    VEC_EACH (file, &files)
        if (stat(*file, &status) == 0)
            text_printf(&all, "\n%lld %lld.%ld", (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec);
    return blobs_digest(all.data, all.length);
}

int subject_init(struct subject *subject, const struct question *question, struct error *err)
{
    const json_t *origin = question->job ? question->job : question->params;
    AUTO_FREE char *cwd = json_get_bytes(origin, "cwd");

    *subject = (struct subject){.question = question};
    if (limits_read(&subject->job_limits, json_get_present(origin, "limits"), err) < 0 ||
        load_snapshot(subject, cwd, err) < 0)
        return err->code;
    subject->is_relinked = relink_from_sources(&subject->snapshot, cwd, question);
    command_parse(&subject->command, subject->snapshot.words.at, cwd);
    if (check_command(subject, err) < 0)
        return err->code;
    subject->toolkit = question->job ? json_get_bytes(question->job, "toolkit")
                                     : toolkit_version(subject->snapshot.compiler, question->home->cache);
    program_init(&subject->program, &subject->snapshot);
    subject->main_source =
        subject->command.sources.count ? program_find(&subject->program, subject->command.sources.at[0]) : NULL;
    choose_memory_cap(subject);

    struct prober_plan plan = {
        .program = &subject->program,
        .command = &subject->command,
        .identity = identity_of(subject),
        .cache = question->home->cache,
        .folder = question->folder,
        .slurm = question->slurm,
        .slot_bytes = subject->memory_cap,
        .slots = question->slots < 1 ? 1 : question->slots,
        .background = question->background,
        .budget_s = question->budget_s,
        .cancel_fd = question->cancel_fd,
        .progress = question->progress,
    };
    return prober_init(&subject->prober, &plan, err);
}

void subject_fini(struct subject *subject)
{
    prober_fini(&subject->prober);
    code_map_fini(&subject->code_map);
    program_fini(&subject->program);
    command_fini(&subject->command);
    snapshot_fini(&subject->snapshot);
    free(subject->toolkit);
    free(subject->arch);
}

void subject_narrow_to(struct subject *subject, const char *arch)
{
    free(subject->arch);
    subject->prober.arch = subject->arch = arch ? xstrdup(arch) : NULL;
}

struct limits subject_limits(const struct subject *subject, double cpu_s)
{
    /* The wall limit is only for a compiler that sleeps; a probe at low priority may wait long for a core. */
    return (struct limits){.memory_bytes = subject->memory_cap, .cpu_s = cpu_s, .wall_s = 60 + 20 * cpu_s};
}

/* After a #line, markers and line info would speak of lines that aren't the file's. */
static edit_list without_renumbering(const struct program *program)
{
    edit_list edits = {0};

    VEC_EACH (source, &program->sources) {
        VEC_EACH (start, &(*source)->lines) {
            const char *line = (*source)->text + *start, *mark = line + strspn(line, " \t");
            const char *word = *mark == '#' ? mark + 1 + strspn(mark + 1, " \t") : "";

            if (isdigit((unsigned char)*word) || (starts_with(word, "line") && isblank((unsigned char)word[4])))
                edits_add(&edits, *source, *start, (uint32_t)strcspn(line, "\r\n"), xstrdup(""));
        }
    }
    edits_settle(&edits);
    return edits;
}

void subject_start_reading(struct subject *subject, double cpu_s)
{
    struct prober *prober = &subject->prober;

    if (!recipe_can_narrow(&subject->command))
        return;
    if (!subject->preprocessed)
        subject->preprocessed =
            prober_submit(prober,
                          (struct variant){DEPTH_PREPROCESS, without_renumbering(&subject->program),
                                           .flags = "-Xcompiler=-dD", .wants_output = true},
                          subject_limits(subject, 60));
    if (!subject->line_info || subject->line_info->state == PROBE_OVER_TIME)
        subject->line_info = prober_submit(prober,
                                           (struct variant){DEPTH_PTX, without_renumbering(&subject->program),
                                                            .flags = "-lineinfo", .wants_output = true},
                                           subject_limits(subject, cpu_s));
}

static const char *output_of(struct subject *subject, struct probe *probe)
{
    return probe && prober_wait(&subject->prober, probe)->state == PROBE_COMPILED ? probe->output.data : NULL;
}

void subject_read(struct subject *subject)
{
    const struct source *main_source = subject->main_source;

    subject->prober.activity = "finding the lines that expand most";
    if (!subject->is_parsed)
        program_parse(&subject->program, output_of(subject, subject->preprocessed));
    subject->is_parsed = true;
    if (subject->code_map.frames.count)
        return;
    if (main_source && main_source->is_ptx)
        code_map_read(&subject->code_map, &subject->program, main_source->text, main_source);
    else if (output_of(subject, subject->line_info))
        code_map_read(&subject->code_map, &subject->program, subject->line_info->output.data, NULL);
}

const char *subject_path(const struct subject *subject, const char *path)
{
    return equals(subject->command.cwd, "/") ? path : path_below(subject->command.cwd, path);
}
