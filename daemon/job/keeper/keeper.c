#include "keeper/keeper.h"

#include "base/clock.h"
#include "base/key.h"
#include "base/path.h"
#include "base/terminal.h"
#include "keeper/away.h"
#include "keeper/cgroup.h"
#include "keeper/naming.h"
#include "keeper/record.h"
#include "keeper/temp.h"
#include "nvcc/traits.h"
#include "protocol/launch_wire.h"

#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool hit_limit(const struct usage *usage)
{
    return usage->ending == ENDED_MEMORY || usage->ending == ENDED_TIME || usage->ending == ENDED_CPU;
}

/* Runs the job until the daemon lets it finish. */
static void run_through(struct job *job, char *const *argv, double *queued_s)
{
    while (job->watch.usage.ending == ENDED_ITSELF) {
        attempt_run(job, argv);
        if (job->watch.usage.ending != ENDED_EVICTED)
            return;
        double since = clock_steady_s();
        watch_usage_fini(&job->watch.usage);
        lease_take_again(&job->lease);
        *queued_s += clock_steady_s() - since;
    }
}

/* The level that goes with the words' -Ofc, unless they have a word for ptxas themselves. */
static void add_ptxas_level(struct strings *words)
{
    const char *speed = NULL;

    VEC_EACH (word, words) {
        if (starts_with(*word, "-Xptxas"))
            return;
        if (starts_with(*word, "-Ofc") || starts_with(*word, "--Ofast-compile"))
            speed = strchr(*word, '=') ? strchr(*word, '=') + 1 : word[1];
    }
    if (among(speed, "max mid min"))
        strings_add(words, equals(speed, "max") ? "-Xptxas=-O0" : "-Xptxas=-O1");
}

/* To ptxas itself, "-Xptxas -O1" is -O1. Gives the flags as text, which the caller frees. */
static char *add_flags(const struct command *command, const json_t *flags, struct strings *argv)
{
    AUTO_STRINGS struct strings words = {0};
    struct text added = {0};

    json_to_strings(flags, &words);
    if (traits_sets_ptxas_level(command))
        add_ptxas_level(&words);
    VEC_EACH (word, &words) {
        bool unwraps = command->compiler == COMPILER_PTXAS && starts_with(*word, "-Xptxas");
        const char *flag = unwraps ? *word + sizeof("-Xptxas") - ((*word)[sizeof("-Xptxas") - 1] != '=') : *word;

        if (!*flag)
            continue;
        strings_add(argv, flag);
        text_printf(&added, "%s%s", added.length ? " " : "", flag);
    }
    return text_take(&added);
}

static void announce_retry(const struct job *job, enum ending ending, const char *flags, struct text *notices)
{
    static const char *const limit_names[] = {
        [ENDED_MEMORY] = "memory", [ENDED_TIME] = "time", [ENDED_CPU] = "CPU time"};
    AUTO_FREE char *source = json_get_bytes(job->record, "source");
    AUTO_TEXT struct text notice = {0};

    text_printf(&notice,
                "WARNING: %s passed its %s limit. Compiling it again with %s, as a rule in the config says.\n"
                "  ITS KERNELS MAY BE MUCH SLOWER. To find the cause, run: ptxwatch why ",
                path_base(source), limit_names[ending], flags);
    text_add_shell_word(&notice, source);
    if (job->order.kind == ORDER_LAUNCH)
        terminal_complain("%s", notice.data);
    text_printf(notices, "ptxwatch: %s\n", notice.data);
}

/* A toolkit that doesn't know one set of flags may know the next. If none works, the job's own limit stands. */
static void retry_cheaper(struct job *job, char *const *argv, double *queued_s, struct text *notices)
{
    struct usage *usage = &job->watch.usage, original = *usage;

    if (!hit_limit(usage) || !job->is_repeatable || !job->command.sources.count)
        return;
    *usage = (struct usage){0};
    JSON_EACH (flags, job->order.retries) {
        AUTO_STRINGS struct strings cheaper = {0};

        strings_add_all(&cheaper, argv);
        AUTO_FREE char *added = add_flags(&job->command, flags, &cheaper);
        announce_retry(job, original.ending, added, notices);
        watch_usage_fini(&job->watch.usage);
        run_through(job, cheaper.at, queued_s);
        if (usage->ending == ENDED_CANCELLED || (usage->ending == ENDED_ITSELF && usage->wait_status == 0)) {
            json_set_string(job->record, "retry_flags", added);
            watch_usage_fini(&original);
            return;
        }
    }
    watch_usage_fini(&job->watch.usage);
    *usage = original;
}

static void run_here(struct job *job, char *const *argv, double queued_s)
{
    struct text notices = {0};

    run_through(job, argv, &queued_s);
    retry_cheaper(job, argv, &queued_s, &notices);
    record_finish(job->record, &job->command, &job->watch.usage, text_string(&job->stderr_text),
                  job->order.kind == ORDER_PROBE);
    json_object_update_new(job->record,
                           json_pack("{s:o,s:i,s:o}", "limits", limits_json(&job->watch.limits), "attempts",
                                     job->attempts, "queued_s", json_of_seconds(queued_s)));
    text_add(&notices, job->stderr_text.data, job->stderr_text.length);
    text_fini(&job->stderr_text);
    job->stderr_text = notices;
}

/* Only now is the source known, and with it the rule that applies. The launcher has checked the settings. */
static void read_settings(struct job *job, struct settings *settings)
{
    AUTO_STRINGS struct strings sources = {0};
    char *named = json_get_bytes(job->record, "source");
    struct error err;

    if (named)
        strings_add_owned(&sources, named);
    strings_add_all(&sources, job->command.sources.at);
    settings_load(settings, job->home.config, &err);
    settings_read_options(settings, job->order.options, &err);
    if (job->order.kind == ORDER_LAUNCH) {
        job->watch.limits = settings_limits_for(settings, &sources, &job->order.retries);
        job->order.auto_why = settings->auto_why;
    }
}

static bool has_input_waiting(void)
{
    int bytes = 0;

    return !isatty(STDIN_FILENO) && ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

/* Jobs at the two ends of a pipe must run together. */
static void note_pipe(json_t *record, const char *key, int fd)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode))
        json_object_set_new(record, key, json_integer((json_int_t)status.st_ino));
}

static void keep(struct job *job, char *const *argv)
{
    AUTO_SETTINGS struct settings settings = {0};
    bool launched = job->order.kind == ORDER_LAUNCH;
    pid_t outer_keeper = launched ? context_read_ancestors(job->record) : 0;
    double since = clock_steady_s();

    if (job->order.options)
        read_settings(job, &settings);
    job->is_repeatable = json_get_bool(job->record, "repeatable") && !has_input_waiting();
    bool away = settings.slurm.compiles && job->is_repeatable && job->command.sources.count && !outer_keeper;
    json_object_update_new(job->record,
                           json_pack("{s:b,s:b,s:b,s:o}", "repeatable",
                                     job->is_repeatable || job->order.kind == ORDER_PROBE, "away", away, "auto_why",
                                     job->order.auto_why, "temp_folder", json_of_string(job->temp_folder)));
    if (launched && !job->is_repeatable) {
        note_pipe(job->record, "reads_pipe", STDIN_FILENO);
        note_pipe(job->record, "writes_pipe", STDOUT_FILENO);
    }
    lease_take(&job->lease, outer_keeper);
    job->is_recorded = job->order.kind != ORDER_PROBE && !json_get_bool(job->lease.grant, "nested");
    if (away && !away_run(job, &settings.slurm, argv)) {
        away = false;
        if (launched)
            lease_take_again(&job->lease);
    }
    if (!away)
        run_here(job, argv, clock_steady_s() - since);
    if (launched && job->is_recorded)
        lease_hand_over_record(&job->lease);
    job->order.retries = NULL; /* They were the settings'. */
}

static json_t *report_to_owner(const struct job *job)
{
    json_t *report = json_copy(job->record);

    if (job->order.kind == ORDER_LAUNCH) {
        json_object_del(report, "kernels"); /* The launcher has no use for them. */
        return report;
    }
    json_object_set_new(report, "stdout", json_of_bytes(text_string(&job->stdout_text), job->stdout_text.length));
    json_object_set_new(report, "stderr", json_of_bytes(text_string(&job->stderr_text), job->stderr_text.length));
    return report;
}

static int keep_and_report(struct job *job, char *const *argv)
{
    struct channel lifeline = {.fd = job->order.lifeline};
    struct error err;

    fcntl(lifeline.fd, F_SETFD, FD_CLOEXEC);
    home_init_from(&job->home, job->order.home);
    job->record = record_begin(job->order.key, &job->command, argv, NULL);
    if (job->order.kind == ORDER_LAUNCH)
        naming_apply(job->record, &job->command);
    job->watch = (struct watch){
        .limits = job->order.limits,
        .lifeline = lifeline.fd,
        .launched = job->order.kind == ORDER_LAUNCH,
        .cleans_up = job->order.kind != ORDER_PROBE &&
                     (job->command.compiler == COMPILER_NONE || job->command.compiler == COMPILER_WRAPPER),
    };
    job->lease =
        (struct lease){&job->order, &job->home, &job->watch, job->record, .daemon.fd = -1, .standby_fd = -1};
    watch_init(&job->watch);
    keep(job, argv);
    lease_fini(&job->lease);
    channel_send(&lifeline, report_to_owner(job), &err);

    int status = json_get_present(job->record, "exit_code") ? (int)json_get_integer(job->record, "exit_code")
                                                            : EXIT_OWN_FAILURE;
    json_decref(job->record);
    watch_usage_fini(&job->watch.usage);
    repeats_fini(&job->printed_out);
    repeats_fini(&job->printed_errors);
    text_fini(&job->stdout_text);
    text_fini(&job->stderr_text);
    home_fini(&job->home);
    return status;
}

static void sweep(const struct job *job)
{
    AUTO_FREE char *root = json_get_bytes(job->order.grant, "cgroup");
    AUTO_FREE char *cgroup = root ? cgroup_folder(root, job->order.key) : NULL;

    if (cgroup)
        cgroup_remove(cgroup);
    (void)!chdir(job->command.cwd); /* If it is gone, so are the files that the job wrote there. */
    temp_sweep(job->temp_folder, &job->command);
}

int keeper_main(const char *order_text, char *const *argv)
{
    json_auto_t *order = json_loads(order_text, 0, NULL);
    struct key key = key_new();
    struct job job = {0};
    struct error err;
    int status = 0;

    if (order_read(&job.order, order, &err) < 0) {
        terminal_complain("%s", err.message);
        return EXIT_OWN_FAILURE;
    }
    mallopt(M_ARENA_MAX, 1); /* An arena for each short-lived thread costs more than it saves. */
    job.order.key = job.order.key ? job.order.key : key.text;
    job.temp_folder =
        json_is_string(job.order.temp) ? json_bytes(job.order.temp) : temp_folder_for(job.order.key, NULL);
    AUTO_FREE char *cwd = json_is_string(job.order.cwd) ? json_bytes(job.order.cwd) : path_current();
    command_parse(&job.command, argv, cwd);
    if (job.command.compiler != COMPILER_NONE) /* Or its compiler would become a job again. */
        unsetenv(LAUNCH_VARIABLE);
    if (job.order.kind == ORDER_SWEEP)
        sweep(&job);
    else
        status = keep_and_report(&job, argv);
    command_fini(&job.command);
    free(job.temp_folder);
    return status;
}
