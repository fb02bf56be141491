#include "insight/timeline.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/units.h"
#include "store/lookup.h"
#include "store/projects.h"
#include "store/summaries.h"

#include <math.h>

enum { LISTED = 5, MICROSECONDS = 1000000 };

const char *timeline_label(const json_t *job)
{
    const char *file = json_get_string(job, json_get_present(job, "file") ? "file" : "output");
    const char *name = file ? file : json_string_value(json_array_get(json_object_get(job, "argv"), 0));

    return !name ? "" : name[0] == '/' ? path_base(name) : name;
}

static void place_jobs(struct timeline *timeline)
{
    double origin_s = clock_parse(json_get_string(json_array_get(timeline->jobs, 0), "started_at"));
    VEC(double) free_at = {0};

    JSON_EACH (job, timeline->jobs) {
        double start_s = fmax(0, clock_parse(json_get_string(job, "started_at")) - origin_s),
               end_s = start_s + json_get_number(job, "wall_s");
        size_t lane = 0;

        while (lane < free_at.count && free_at.at[lane] > start_s)
            lane++;
        if (lane == free_at.count)
            VEC_PUSH(&free_at, 0);
        free_at.at[lane] = end_s;
        timeline->wall_s = fmax(timeline->wall_s, end_s);
        json_object_update_new(job, json_pack("{s:f,s:I}", "start_s", start_s, "lane", (json_int_t)lane));
    }
    timeline->lanes = (int)free_at.count;
    free(free_at.at);
}

static void add_memory(struct timeline *timeline, const json_t *job)
{
    const json_t *curve = json_object_get(job, "memory_curve"), *mib = json_object_get(curve, "mib");
    double step_s = fmax(timeline->wall_s, 1e-3) / TIMELINE_STEPS, start_s = json_get_number(job, "start_s");
    double peak = json_get_number(job, "peak_bytes"), last = (double)json_array_size(mib) - 1;

    for (int step = (int)ceil(start_s / step_s);
         step < TIMELINE_STEPS && step * step_s < start_s + json_get_number(job, "wall_s"); step++) {
        double at = fmax(0, fmin(last, (step * step_s - start_s) / fmax(1e-3, json_get_number(curve, "step_s"))));

        timeline->bytes[step] += last < 0 ? peak : json_number_value(json_array_get(mib, (size_t)at)) * MIB;
        timeline->peak_bytes = fmax(timeline->peak_bytes, timeline->bytes[step]);
    }
    timeline->peak_bytes = fmax(timeline->peak_bytes, peak);
}

/* One make, or one PTXWATCH_BUILD_ID, may go through several projects. */
static int leave_out_foreign_jobs(struct timeline *timeline, struct store *store, const json_t *input,
                                  struct error *err)
{
    json_auto_t *values = json_pack("{s:O}", "build", json_object_get(timeline->build, "id"));

    json_copy_keys(values, input, "project repository");
    json_auto_t *foreign = summaries_foreign_jobs(store, values, err);
    JSON_EACH (other, foreign)
        JSON_EACH (job, timeline->jobs)
            if (json_get_integer(job, "id") == json_get_integer(other, "id")) {
                json_array_remove(timeline->jobs, job_index);
                break;
            }
    timeline->is_partial = json_array_size(foreign);
    return foreign ? 0 : err->code;
}

int timeline_load(struct timeline *timeline, struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *newest =
        json_get_present(input, "build") || json_get_present(input, "host") ? NULL : lookup_job(store, NULL, err);
    const json_t *named = newest ? newest : input;

    *timeline = (struct timeline){0};
    if (json_get_present(named, "build") && !(timeline->build = lookup_build(store, named, err)))
        return err->code;
    timeline->jobs = timeline->build ? summaries_build_jobs(store, timeline->build, err)
                                     : summaries_recent_jobs(store, input, err);
    if (!timeline->jobs || (timeline->build && leave_out_foreign_jobs(timeline, store, input, err) < 0))
        return err->code;
    if (json_array_size(timeline->jobs))
        place_jobs(timeline);
    JSON_EACH (job, timeline->jobs)
        add_memory(timeline, job);
    return 0;
}

json_t *timeline_choice(const json_t *project, const json_t *input)
{
    json_t *choice = json_copy((json_t *)(project ? project : input));

    if (json_get_present(input, "build"))
        json_copy_keys(choice, input, "build");
    return choice;
}

void timeline_fini(struct timeline *timeline)
{
    json_decref(timeline->build);
    json_decref(timeline->jobs);
}

static json_t *highest(const json_t *jobs, const char *key)
{
    json_t *top = json_array();

    JSON_EACH (job, jobs) {
        size_t place = json_array_size(top);

        while (place && json_get_number(json_array_get(top, place - 1), key) < json_get_number(job, key))
            place--;
        json_t *row = json_object();
        json_copy_keys(row, job, "id source output flags argv outcome wall_s queued_s peak_bytes");
        json_array_insert_new(top, place, row);
        json_array_remove(top, LISTED);
    }
    return top;
}

json_t *timeline_summary(struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *build = lookup_build(store, input, err),
                *named = json_pack("{s:O?}", "build", json_object_get(build, "id"));
    struct timeline timeline = {0};
    json_int_t requeued = 0;

    int rc = build ? timeline_load(&timeline, store, named, err) : -1;
    JSON_EACH (job, timeline.jobs)
        requeued += json_get_integer(job, "attempts") > 1;
    json_object_update_new(build, json_pack("{s:o,s:I,s:I,s:o,s:o}", "wall_s", json_of_seconds(timeline.wall_s),
                                            "peak_bytes", (json_int_t)timeline.peak_bytes, "requeued", requeued,
                                            "slowest", highest(timeline.jobs, "wall_s"), "largest",
                                            highest(timeline.jobs, "peak_bytes")));
    timeline_fini(&timeline);
    return rc < 0 ? NULL : json_incref(build);
}

static void add_slice(json_t *events, const json_t *job, const char *name, double start_s, double end_s,
                      json_t *args)
{
    json_int_t start = llround(start_s * MICROSECONDS);

    json_array_append_new(events,
                          json_pack("{s:s,s:s,s:i,s:I,s:I,s:I,s:o}", "name", name, "ph", "X", "pid", 1, "tid",
                                    (json_int_t)json_get_integer(job, "lane") + 1, "ts", start, "dur",
                                    (json_int_t)llround(end_s * MICROSECONDS) - start, "args", args));
}

/* Slices of a lane must nest, so stages that overlap (nvcc --threads) are cut to follow one another. */
static void add_job(json_t *events, const json_t *job, const json_t *stages)
{
    double start_s = json_get_number(job, "start_s"), end_s = start_s + json_get_number(job, "wall_s"),
           free_s = start_s;
    json_t *args = json_object();

    json_copy_keys(args, job, "id outcome source output cpu_s peak_bytes queued_s");
    add_slice(events, job, timeline_label(job), start_s, end_s, args);
    JSON_EACH (stage, stages) {
        double from_s = start_s + json_get_number(stage, "start_s"),
               to_s = fmin(end_s, from_s + json_get_number(stage, "wall_s"));

        if (to_s > fmax(from_s, free_s))
            add_slice(events, job, json_get_string(stage, "tool"), fmax(from_s, free_s), to_s, json_incref(stage));
        free_s = fmax(free_s, to_s);
    }
}

json_t *timeline_trace(struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *events =
        json_pack("[{s:s,s:s,s:i,s:{s:s}}]", "name", "process_name", "ph", "M", "pid", 1, "args", "name", "build");
    json_auto_t *projects = json_get_present(input, "folder") ? projects_rank(store, input, err) : json_array();
    json_auto_t *choice = timeline_choice(json_array_get(projects, 0), input);
    struct timeline timeline = {0};

    int rc = projects ? timeline_load(&timeline, store, choice, err) : err->code;
    json_auto_t *jobs = rc < 0 ? NULL : lookup_complete(store, json_incref(timeline.jobs), LOOKUP_WITH_STAGES, err);
    JSON_EACH (job, jobs)
        add_job(events, job, json_object_get(job, "stages"));
    for (int step = 0; step < TIMELINE_STEPS; step++)
        if (step == 0 || timeline.bytes[step] != timeline.bytes[step - 1])
            json_array_append_new(
                events, json_pack("{s:s,s:s,s:i,s:I,s:{s:f}}", "name", "memory", "ph", "C", "pid", 1, "ts",
                                  (json_int_t)(timeline.wall_s * step / TIMELINE_STEPS * MICROSECONDS), "args",
                                  "MiB", timeline.bytes[step] / MIB));
    timeline_fini(&timeline);
    return jobs ? json_pack("{s:O,s:s}", "traceEvents", events, "displayTimeUnit", "ms") : NULL;
}
