/* An executor that answers each probe from a recording, so that a strategy can be tested with no compiler. */
#pragma once

#include "base/files.h"
#include "base/path.h"
#include "search/why.h"

#include "check.h"

#include <sys/stat.h>

/* The first whose texts are all in the probe's command and source, and whose `lacks` is not, is its result. */
struct reply {
    const char *has[3], *lacks;
    double cpu_s;
    const char *error;            /* it failed, and printed this */
    const char *output, *notes;   /* what it wrote, and its warnings; @ stands for the job's folder */
    const char *kernels, *stages; /* their JSON */
    const char *trace;            /* the text of its time trace */
};

struct recording {
    const char *source, *job; /* the text of a.cu, and the JSON of its job's figures */
    const struct reply *replies;
    size_t count;
    bool is_clocked; /* probes end by their seconds, and not in a random order */
    const char *metric;
};

struct recorded {
    struct executor executor;
    json_t *records[64]; /* by slot */
    double ends_at_s[64];
};

static const struct recording *playing;
/* Of the last search. */
static double clocked_s;
static struct text previews;

static void write_with_folder(const char *path, const char *text)
{
    AUTO_FREE char *folder = path_current();
    AUTO_TEXT struct text filled = {0};
    struct error err;

    text_add_replacing(&filled, text, "@", folder);
    assert_int_equal(files_write(path, text_string(&filled), filled.length, &err), 0);
}

static const struct reply *find_reply(char *const *argv)
{
    AUTO_TEXT struct text asked = {0};
    struct error err;

    for (; *argv; argv++) {
        text_printf(&asked, "%s ", *argv);
        if (ends_with(*argv, ".cu"))
            files_read(*argv, MIB, &asked, &err);
    }
    for (const struct reply *reply = playing->replies; reply < playing->replies + playing->count; reply++) {
        bool fits = !reply->lacks || !strstr(asked.data, reply->lacks);

        for (size_t i = 0; i < COUNT(reply->has); i++)
            fits &= !reply->has[i] || strstr(asked.data, reply->has[i]);
        if (fits)
            return reply;
    }
    fail_msg("nothing is recorded for: %s", asked.data);
    return playing->replies;
}

static int start_recorded(struct executor *executor, int slot, const struct order *order, char *const *argv,
                          const char *cwd, struct error *err)
{
    const struct reply *reply = find_reply(argv);
    bool is_stopped = order->limits.cpu_s > 0 && reply->cpu_s > order->limits.cpu_s;
    AUTO_FREE char *notes = xformat("%s/" RECIPE_MESSAGES, cwd);
    AUTO_FREE char *trace = xformat("%s/" RECIPE_TRACE ".json", cwd);

    (void)err;
    assert_null(((struct recorded *)executor)->records[slot]);
    while (argv[1])
        argv++;
    if (reply->output)
        write_with_folder(*argv, reply->output);
    if (reply->notes)
        write_with_folder(notes, reply->notes);
    if (reply->trace)
        write_with_folder(trace, reply->trace);
    ((struct recorded *)executor)->records[slot] =
        json_pack("{s:s,s:f,s:i,s:s,s:o*,s:o*}", "outcome",
                  is_stopped     ? "cpu_limit"
                  : reply->error ? "error"
                                 : "ok",
                  "cpu_s", is_stopped ? order->limits.cpu_s : reply->cpu_s, "peak_bytes", 1 << 26, "stderr",
                  reply->error && !is_stopped ? reply->error : "", "kernels",
                  reply->kernels && !is_stopped ? json_loads(reply->kernels, 0, NULL) : NULL, "stages",
                  reply->stages ? json_loads(reply->stages, 0, NULL) : NULL);
    ((struct recorded *)executor)->ends_at_s[slot] = clocked_s + (is_stopped ? order->limits.cpu_s : reply->cpu_s);
    return 0;
}

static void cancel_recorded(struct executor *executor, int slot)
{
    ((struct recorded *)executor)->ends_at_s[slot] = clocked_s;
    json_object_set_new(((struct recorded *)executor)->records[slot], "outcome", json_string("cancelled"));
}

/* Probes end in an order of their own, as they do on real slots. */
static int wait_for_recorded(struct executor *executor, int wake_fd, int timeout_ms, struct job_record **record,
                             struct error *err)
{
    struct recorded *recorded = (struct recorded *)executor;
    int next = EXECUTOR_NOTHING_YET;

    (void)wake_fd, (void)timeout_ms, (void)err;
    for (size_t i = 0, first = below(64); i < 64; i++) {
        int slot = (int)((first + i) % 64);

        if (recorded->records[slot] &&
            (next < 0 || (playing->is_clocked && recorded->ends_at_s[slot] < recorded->ends_at_s[next])))
            next = slot;
    }
    if (next < 0) {
        fail_msg("the search waits, and nothing runs");
        return next;
    }
    *record = job_record_read(recorded->records[next]);
    json_decref(recorded->records[next]);
    recorded->records[next] = NULL;
    clocked_s = recorded->ends_at_s[next];
    return next;
}

static void close_recorded(struct executor *executor)
{
    for (size_t i = 0; i < 64; i++)
        json_decref(((struct recorded *)executor)->records[i]);
    free(executor);
}

static struct executor *open_recorded(const struct executor_plan *plan)
{
    struct recorded *recorded = xcalloc(1, sizeof(*recorded));

    (void)plan;
    recorded->executor = (struct executor){start_recorded, cancel_recorded, wait_for_recorded, close_recorded};
    return &recorded->executor;
}

static void ignore_progress(const char *text)
{
    (void)text;
}

static void note_preview(json_t *known)
{
    text_printf(&previews, "%s ", json_object_iter_key(json_object_iter(known)));
    json_decref(known);
}

static void no_earlier_jobs(const char *source, int64_t before_id, job_list *jobs)
{
    (void)source, (void)before_id, (void)jobs;
}

static void keep_own_variables(const json_t *variables)
{
    (void)variables;
}

/* Starts a recording in the current folder. The question has no job and no history. */
static struct question begin_playing(const struct recording *recording, int slots)
{
    static const struct home home = {.cache = "cache", .snapshots = "snapshots"};

    playing = recording;
    clocked_s = 0;
    text_fini(&previews);
    files_remove_tree("cache");
    write_with_folder("nvcc", "");
    chmod("nvcc", 0700);
    return (struct question){.metric = recording->metric,
                             .home = &home,
                             .folder = "probes",
                             .open_executor = open_recorded,
                             .adopt_variables = keep_own_variables,
                             .budget_s = 600,
                             .slots = slots,
                             .cancel_fd = -1,
                             .progress = ignore_progress,
                             .preview = note_preview,
                             .earlier_jobs = no_earlier_jobs};
}

/* The answer of `why` on this many slots. */
static inline json_t *play(const struct recording *recording, int slots)
{
    AUTO_FREE char *folder = path_current();
    json_auto_t *json = json_loads(recording->job, 0, NULL);
    struct question question = begin_playing(recording, slots);
    struct error err;
    struct job job;

    write_with_folder("a.cu", recording->source);
    json_object_update_new(json, json_pack("{s:i,s:s,s:s,s:[s,s,s,s]}", "id", 1, "cwd", folder, "toolkit",
                                           "12.4.131", "argv", "./nvcc", "-arch=sm_90", "-cubin", "a.cu"));
    assert_int_equal(job_read(&job, json, &err), 0);
    question.job = &job;
    json_t *answer = why_answer(&question, NULL, &err);
    assert_non_null(answer);
    job_fini(&job);
    return answer;
}
