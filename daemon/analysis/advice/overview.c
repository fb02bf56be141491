#include "advice/overview.h"

#include "nvcc/demangle.h"
#include "profile/profile_answer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TEMPLATES = 100, MOST_PATH_JOBS = 100 };

/* A job's start and its length are read from two clocks. */
#define OVERLAP_S 0.02

int overview_by_cost(const void *first, const void *second)
{
    const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;
    double ahead = json_get_number(b, "cpu_s") - json_get_number(a, "cpu_s");

    ahead = ahead != 0 ? ahead : json_get_number(b, "code_bytes") - json_get_number(a, "code_bytes");
    return (ahead > 0) - (ahead < 0);
}

void overview_add_figure(json_t *sum, const char *key, double more)
{
    double total = json_get_number(sum, key) + more;

    json_object_set_new(sum, key, ends_with(key, "_s") ? json_real(total) : json_integer(llround(total)));
}

static struct architecture_cost *architecture_named(architecture_list *architectures, const char *name)
{
    VEC_EACH (known, architectures)
        if (equals(known->name, name))
            return known;
    struct architecture_cost added = {0};
    snprintf(added.name, sizeof(added.name), "%s", name);
    VEC_PUSH(architectures, added);
    return &architectures->at[architectures->count - 1];
}

void overview_add_architectures(architecture_list *architectures, const struct compile *compile)
{
    const struct measurement *measured = &compile->job.measured;
    double sampled_s = 0;

    VEC_EACH (stage, &measured->stages)
        sampled_s += stage->cpu_s;
    VEC_EACH (stage, &measured->stages) {
        if (!stage->arch[0] || sampled_s <= 0)
            continue;
        struct architecture_cost *cost = architecture_named(architectures, stage->arch);
        double own_s = stage->cpu_s * measured->cpu_s / sampled_s,
               preprocess_s = equals(stage->tool, "cicc") ? compile_one_preprocessing_s(compile) : 0;
        const struct stage_cost *first = measured->stages.at;

        while (!equals(first->arch, stage->arch))
            first++;
        cost->compiles += first == stage;
        cost->phase_s[profile_phase_of(measured, stage)] += own_s;
        cost->phase_s[PHASE_PREPROCESS] += preprocess_s;
        cost->cpu_s += own_s + preprocess_s;
    }
}

static json_t *architectures_json(const struct build *build)
{
    architecture_list architectures = {0};
    json_t *list = json_array();

    VEC_EACH (compile, &build->compiles)
        overview_add_architectures(&architectures, compile);
    VEC_EACH (cost, &architectures)
        json_array_append_new(list,
                              json_pack("{s:o,s:o,s:I}", "arch", json_of_string(cost->name), "cpu_s",
                                        json_of_seconds(cost->cpu_s), "compiles", (json_int_t)cost->compiles));
    free(architectures.at);
    json_sort(list, overview_by_cost);
    return list;
}

struct stage_sum {
    enum phase phase;
    struct stage_cost cost;
};

static json_t *stages_json(const struct build *build)
{
    VEC(struct stage_sum) sums = {0};
    json_t *list = json_array();

    VEC_EACH (compile, &build->compiles) {
        VEC_EACH (stage, &compile->job.measured.stages) {
            enum phase phase = profile_phase_of(&compile->job.measured, stage);
            size_t i = 0;

            while (i < sums.count && !(sums.at[i].phase == phase && equals(sums.at[i].cost.tool, stage->tool) &&
                                       equals(sums.at[i].cost.arch, stage->arch)))
                i++;
            if (i == sums.count)
                VEC_PUSH(&sums, (struct stage_sum){phase, *stage});
            else
                sums.at[i].cost.cpu_s += stage->cpu_s;
        }
    }
    VEC_EACH (sum, &sums)
        json_array_append_new(list, json_pack("{s:s,s:o,s:o,s:o}", "name", profile_phase_name(sum->phase), "tool",
                                              json_of_string(sum->cost.tool), "arch",
                                              json_of_string(sum->cost.arch[0] ? sum->cost.arch : NULL), "cpu_s",
                                              json_of_seconds(sum->cost.cpu_s)));
    free(sums.at);
    json_sort(list, overview_by_cost);
    return list;
}

static json_t *code_json(const struct build *build)
{
    json_auto_t *by_name = json_object();
    json_t *list = json_array();

    JSON_EACH (kernel, build->kernels) {
        AUTO_FREE char *full = json_get_bytes(kernel, "name");
        AUTO_FREE char *template = demangle_template(full ? full : "");
        json_auto_t *name = json_of_string(template);
        json_t *sum = json_object_get(by_name, json_string_value(name));

        if (!sum) {
            json_array_append_new(list, sum = json_pack("{s:O}", "name", name));
            json_object_set(by_name, json_string_value(name), sum);
        }
        overview_add_figure(sum, "count", json_get_number(kernel, "count"));
        overview_add_figure(sum, "code_bytes", json_get_number(kernel, "code_bytes"));
    }
    json_sort(list, overview_by_cost);
    while (json_array_size(list) > MOST_TEMPLATES)
        json_array_remove(list, json_array_size(list) - 1);
    return list;
}

static int by_end(const void *first, const void *second)
{
    const struct compile *a = *(const struct compile *const *)first, *b = *(const struct compile *const *)second;
    double ahead = (b->start_s + b->wall_s) - (a->start_s + a->wall_s);

    return (ahead > 0) - (ahead < 0);
}

static int by_length(const void *first, const void *second)
{
    const struct compile *a = *(const struct compile *const *)first, *b = *(const struct compile *const *)second;

    return (a->wall_s < b->wall_s) - (a->wall_s > b->wall_s);
}

/* The build's graph isn't known, so each job is taken to have waited for the one that ended last before it. */
static json_t *critical_path_json(const struct build *build)
{
    AUTO_COMPILES compile_list all = {0}, path = {0};
    json_t *jobs = json_array();
    double begun_s = INFINITY, wall_s = 0;

    VEC_EACH (compile, &build->compiles)
        VEC_PUSH(&all, compile);
    VEC_SORT(&all, by_end);
    VEC_EACH (compile, &all) {
        if ((*compile)->start_s + (*compile)->wall_s <= begun_s + OVERLAP_S && (*compile)->start_s < begun_s) {
            VEC_PUSH(&path, *compile);
            begun_s = (*compile)->start_s;
            wall_s += (*compile)->wall_s;
        }
    }
    VEC_SORT(&path, by_length);
    for (size_t i = 0; i < path.count && i < MOST_PATH_JOBS; i++)
        json_array_append_new(jobs, json_pack("{s:o,s:o,s:o,s:o,s:o}", "id", job_id_json(&path.at[i]->job),
                                              "source", json_of_string(path.at[i]->job.source), "start_s",
                                              json_of_seconds(path.at[i]->start_s), "wall_s",
                                              json_of_seconds(path.at[i]->wall_s), "cpu_s",
                                              json_of_seconds(compile_cpu_s(path.at[i]))));
    return json_pack("{s:o,s:I,s:o}", "wall_s", json_of_seconds(wall_s), "count", (json_int_t)path.count, "jobs",
                     jobs);
}

void overview_count_unused(struct unused_kernels *unused, const struct question *question,
                           const struct compile *compile)
{
    struct table seen = {0};
    double bytes = 0;
    struct job job;

    question->read_job(compile->job.id, &job);
    VEC_EACH (kernel, &job.measured.kernels) {
        bool is_new =
            !table_get(&seen, kernel->symbol, strlen(kernel->symbol)); /* It is listed for each architecture. */
        bool has_run = workload_ran(question->workload, kernel->symbol);

        table_set(&seen, kernel->symbol, strlen(kernel->symbol), kernel);
        unused->of += is_new;
        unused->count += is_new && !has_run;
        bytes += has_run ? 0 : fmax(0, (double)kernel->code_bytes);
    }
    unused->code_bytes += bytes;
    unused->cpu_s += compile_code_s(compile) * fmin(1, bytes / fmax(1, compile->code_bytes));
    table_fini(&seen);
    job_fini(&job);
}

static json_t *unused_json(const struct question *question, const struct build *build)
{
    struct unused_kernels unused = {0};

    VEC_EACH (compile, &build->compiles)
        if (compile->can_replay)
            overview_count_unused(&unused, question, compile);
    return json_pack("{s:I,s:I,s:o,s:n,s:I}", "count", (json_int_t)unused.count, "of", (json_int_t)unused.of,
                     "cpu_s", json_of_seconds(unused.cpu_s), "peak_bytes", "code_bytes",
                     (json_int_t)unused.code_bytes);
}

json_t *overview_json(const struct question *question, const struct build *build)
{
    return json_pack("{s:I,s:o,s:o,s:I,s:o,s:o,s:o,s:o,s:o,s:o,s:o*}", "build_id", (json_int_t)build->id, "name",
                     json_of_string(build->name), "cwd", json_of_string(build->cwd), "jobs",
                     (json_int_t)build->compiles.count, "cpu_s", json_of_seconds(build->cpu_s), "wall_s",
                     json_of_seconds(build->wall_s), "stages", stages_json(build), "architectures",
                     architectures_json(build), "code", code_json(build), "critical_path",
                     critical_path_json(build), "unused", question->workload ? unused_json(question, build) : NULL);
}
