#include "search/baseline.h"

#include "base/clock.h"
#include "base/units.h"
#include "nvcc/traits.h"
#include "source/program.h"

#include <math.h>
#include <string.h>

/* A compile stopped after this long has shown its stage, and leaves room to tell a cure from no cure. */
#define FIRST_CAP_S 20.0
#define TELLING_CPU_S 10.0
#define CAP_GROWTH 8

#define PREPROCESS_S 0.15
#define DRIVER_BYTES (10.0 * MIB)
#define FEWEST_REGISTERS 16

static bool is_device_stage(const json_t *stage)
{
    return among(json_get_string(stage, "tool"), "cicc ptxas");
}

/* A metric's figure over the stages of one tool and one architecture; NULL is any. */
static double stages_figure(const json_t *record, enum metric metric, const char *tool, const char *arch)
{
    const json_t *stages = json_object_get(record, "stages");
    double figure = 0;

    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);

        if ((tool ? equals(tool, json_get_string(stage, "tool")) : is_device_stage(stage)) &&
            (!arch || equals(arch, json_get_string(stage, "arch"))))
            figure = metric == METRIC_MEMORY ? fmax(figure, json_get_number(stage, "peak_bytes"))
                                             : figure + json_get_number(stage, "cpu_s");
    }
    return figure;
}

static const json_t *paying_stage(const json_t *record, enum metric metric)
{
    const json_t *stages = json_object_get(record, "stages"), *paying = NULL;
    double highest = -1;

    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        const char *tool = json_get_string(stage, "tool");
        double figure = json_get_number(stage, metric == METRIC_MEMORY ? "peak_bytes" : "cpu_s");

        /* cudafe++ and the host compiler repeat cicc's parsing; a stage that was stopped had more to do. */
        figure *= is_device_stage(stage) || equals(tool, "nvlink") ? 1 : 0.5;
        if (metric != METRIC_MEMORY && i + 1 == json_array_size(stages) &&
            equals(tool, json_get_string(record, "stopped_tool")))
            figure *= 2;
        if (figure > highest) {
            highest = figure;
            paying = stage;
        }
    }
    return paying;
}

static bool is_about_kernels(enum metric metric)
{
    return metric == METRIC_SPILLS || metric == METRIC_REGISTERS || metric == METRIC_CODE;
}

static const char *choose_stage(struct search *search)
{
    enum metric metric = search->symptom.metric;
    const struct failure *failure = &search->symptom.failure;
    const json_t *stage = paying_stage(search->baseline, metric),
                 *stages = json_object_get(search->baseline, "stages");
    const json_t *kernel = symptom_worst_kernel(metric, search->baseline);

    free(search->kernel);
    search->kernel = NULL;
    if (metric == METRIC_ERROR) {
        stage = json_array_get(stages, json_array_size(stages) - 1);
        search->kernel = failure->function ? xstrdup(failure->function) : NULL;
    }
    search->stage = metric == METRIC_ERROR && failure->tool ? failure->tool : json_get_string(stage, "tool");
    search->stage_peak_bytes = json_get_number(stage, "peak_bytes");
    if (!is_about_kernels(metric) || !kernel)
        return json_get_string(stage, "arch");
    search->stage = stages_figure(search->baseline, METRIC_MEMORY, "nvlink", NULL) > 0 ? "nvlink" : "ptxas";
    search->kernel = json_get_bytes(kernel, "symbol");
    return json_get_string(kernel, "arch");
}

static void narrow(struct search *search)
{
    struct subject *subject = &search->subject;
    const struct command *command = &subject->command;
    const json_t *record = search->baseline;
    enum metric metric = search->symptom.metric;
    const char *arch = choose_stage(search);
    enum failure_kind failure = search->symptom.failure.kind;

    /* A message may come from any part of the command, or from a wrapper around it. */
    bool needs_whole = metric == METRIC_ERROR && (failure == FAILURE_OLIMIT || failure == FAILURE_CRASH ||
                                                  failure == FAILURE_OTHER || search->symptom.has_pattern);
    bool is_narrow_already = among(command->mode, "-cubin -ptx");
    bool narrows = recipe_can_narrow(command) && command->compiler == COMPILER_NVCC && arch &&
                   among(search->stage, "cicc ptxas") && !needs_whole && !is_narrow_already;

    subject_narrow_to(subject, arch);
    search->depth = narrows ? recipe_narrow_depth(command, arch) : DEPTH_WHOLE;
    search->stopped = outcome_is_limit(json_get_string(record, "outcome"));
    search->before = metric == METRIC_ERROR ? 1 : symptom_figure(metric, record, arch);
    if (narrows && (metric == METRIC_TIME || metric == METRIC_MEMORY))
        search->before =
            stages_figure(record, metric, NULL, arch) + (metric == METRIC_TIME ? PREPROCESS_S : DRIVER_BYTES);
}

static struct probe *submit_empty(struct search *search, enum depth depth)
{
    const struct subject *subject = &search->subject;
    struct variant variant = {.depth = depth};

    VEC_EACH (path, &subject->command.sources) {
        const struct source *source = program_find(&subject->program, *path);
        const char *header_end = source->is_ptx ? strstr(source->text, ".address_size") : NULL;
        size_t kept = header_end ? (size_t)(header_end - source->text) + strcspn(header_end, "\n") : 0;
        bool needs_main = !subject->command.mode && !command_find(&subject->command, "-dlink") && !source->is_ptx &&
                          path == subject->command.sources.at;

        edits_add(&variant.edits, source, (uint32_t)kept, (uint32_t)(source->length - kept),
                  xstrdup(needs_main ? "int main() {}\n" : "\n"));
    }
    edits_settle(&variant.edits);
    return prober_submit(&search->subject.prober, variant, subject_limits(subject, 30));
}

static void measure_floor(struct search *search)
{
    enum metric metric = search->symptom.metric;

    search->empty = metric == METRIC_REGISTERS ? FEWEST_REGISTERS : 0;
    if ((metric == METRIC_TIME || metric == METRIC_MEMORY) && search->subject.main_source)
        search->empty = fmax(0, search_cost(search, submit_empty(search, search->depth)));
    search->front_end = fmax(search->front_end, search->empty);
}

static void adopt(struct search *search, json_t *record, const char *messages)
{
    json_decref(search->baseline);
    search->baseline = record;
    symptom_diagnose(&search->symptom, record, messages ? messages : "");
    narrow(search);
}

static double budget_left_s(const struct search *search)
{
    const struct prober *prober = &search->subject.prober;

    return prober->plan.budget_s - (clock_steady_s() - prober->started_at);
}

/* The probes that any search will need run beside it, on the other cores. */
static void compile_baseline(struct search *search, double cap_s)
{
    struct subject *subject = &search->subject;
    struct probe *probe = prober_submit(
        &subject->prober, (struct variant){.depth = DEPTH_WHOLE, .wants_output = search->keeps_outputs},
        subject_limits(subject, cap_s));

    subject->prober.activity = "measuring the compile";
    if (recipe_can_narrow(&subject->command) && among(subject->command.mode, "-cubin -ptx") &&
        search->symptom.metric != METRIC_ERROR)
        submit_empty(search, DEPTH_WHOLE);
    subject_start_reading(subject, cap_s);
    if (prober_wait(&subject->prober, probe)->state == PROBE_ABANDONED)
        return;
    json_t *record = json_copy(probe->record);
    const struct limits *limits = &subject->job_limits;
    double cpu_s = json_get_number(record, "cpu_s");

    /* The job's limits were not this probe's, but passing them is still the symptom. */
    if (search->symptom.metric == METRIC_NONE && probe->state != PROBE_FAILED) {
        if (limits->memory_bytes && json_get_integer(record, "peak_bytes") > limits->memory_bytes)
            search->symptom.metric = METRIC_MEMORY;
        else if ((limits->cpu_s > 0 && cpu_s > limits->cpu_s) || (limits->wall_s > 0 && cpu_s > limits->wall_s))
            search->symptom.metric = METRIC_TIME;
    }
    json_object_set_new(record, "stopped_by_search", json_true());
    adopt(search, record, probe->messages);
}

static bool job_says_enough(const struct search *search)
{
    const json_t *job = search->baseline;
    const char *outcome = json_get_string(job, "outcome");
    enum metric metric = search->symptom.metric;

    /* The history lists only those device functions that spill. */
    if (traits_is_relocatable(&search->subject.command) && metric > METRIC_MEMORY)
        return false;
    if ((search->subject.is_relinked && metric != METRIC_NONE) ||
        (equals(outcome, "ok") && equals(json_get_string(job, "output"), "/dev/null") && metric != METRIC_TIME &&
         metric != METRIC_MEMORY))
        return false;
    if (equals(outcome, "ok")) /* With no stages, a cache answered for the compiler. */
        return metric != METRIC_ERROR && (json_array_size(json_object_get(job, "stages")) || metric == METRIC_NONE);
    if (metric == METRIC_MEMORY)
        return equals(outcome, "memory_limit") &&
               json_get_number(job, "peak_bytes") >= 0.9 * (double)search->subject.memory_cap;
    return metric == METRIC_TIME && outcome_is_limit(outcome) && json_get_number(job, "cpu_s") >= TELLING_CPU_S;
}

void baseline_measure(struct search *search)
{
    const json_t *asked = search->subject.question->job;
    /* The figures of a job that was retried are those of the cheaper flags. */
    const json_t *job = json_get_present(asked, "retry_flags") ? NULL : asked;
    AUTO_FREE char *diagnostics = json_get_bytes(job, "diagnostics");

    if (job)
        adopt(search, json_copy((json_t *)job), diagnostics);
    if (!job || !job_says_enough(search))
        compile_baseline(search, fmin(budget_left_s(search) / 3,
                                      fmax(FIRST_CAP_S, 2 * json_get_number(job, "cpu_s") * !search->stopped)));
    if (!search->baseline || search->symptom.metric == METRIC_NONE)
        return;
    /* These metrics need the compile's end. */
    while (search->stopped && search->symptom.metric > METRIC_MEMORY &&
           search->symptom.failure.kind == FAILURE_NONE && baseline_extend(search))
        continue;
    /* PTX that is slow to come is no faster way to the answer than the estimate from the source. */
    double cicc_s = stages_figure(search->baseline, METRIC_TIME, "cicc", search->subject.arch);
    subject_start_reading(&search->subject,
                          search->stopped && !equals(search->stage, "ptxas") ? 1 : 5 + 2 * cicc_s);
    measure_floor(search);
}

bool baseline_extend(struct search *search)
{
    double spent_s = json_get_number(search->baseline, "cpu_s"),
           cap_s = fmin(CAP_GROWTH * spent_s, budget_left_s(search) / 4);

    if (!among(json_get_string(search->baseline, "outcome"), "time_limit cpu_limit") || cap_s < 1.5 * spent_s ||
        search->subject.prober.halted)
        return false;
    compile_baseline(search, cap_s);
    measure_floor(search);
    return json_get_number(search->baseline, "cpu_s") > spent_s;
}

bool baseline_is_ill(const struct search *search)
{
    static const double least_excess[] = {
        [METRIC_TIME] = 1,       [METRIC_MEMORY] = 32 * MIB, [METRIC_SPILLS] = 1,
        [METRIC_REGISTERS] = 17, [METRIC_CODE] = 4 * KIB,
    };
    enum metric metric = search->symptom.metric;

    if (metric == METRIC_ERROR)
        return search->symptom.failure.kind != FAILURE_NONE;
    return metric != METRIC_NONE && search->before - search->empty >= least_excess[metric];
}
