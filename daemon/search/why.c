#include "search/why.h"

#include "base/units.h"
#include "nvcc/traits.h"
#include "search/answer.h"
#include "search/baseline.h"
#include "search/fix.h"
#include "search/origin.h"
#include "search/repro.h"
#include "search/sink.h"
#include "search/strategies.h"
#include "search/trigger.h"

#include <string.h>

/* cicc turns out PTX at least this fast unless its time goes into parsing, instantiating and evaluating. */
#define SLOWEST_WEIGHT_PER_S 3000
/* Enough to meet an error in most files. */
#define FRONT_END_S 5

static double ptx_weight(const struct search *search)
{
    double weight = 0;

    VEC_EACH (function, &search->subject.code_map.functions)
        weight += function->weight;
    return weight;
}

static bool makes_little_code(const struct search *search)
{
    const struct probe *line_info = search->subject.line_info;

    return line_info && line_info->state == PROBE_COMPILED && !equals(search->stage, "ptxas") &&
           ptx_weight(search) < SLOWEST_WEIGHT_PER_S * json_get_number(line_info->record, "cpu_s");
}

static bool suspects_front_end(const struct search *search)
{
    const struct subject *subject = &search->subject;
    const struct probe *line_info = subject->line_info;

    if (subject->main_source->is_ptx || subject->command.sources.count > 1 || equals(search->stage, "nvlink"))
        return false;
    if (!line_info || line_info->state != PROBE_COMPILED)
        return !equals(search->stage, "ptxas");
    bool has_heavy_headers = subject->program.nodes.count > 3000 && subject->program.sources.count > 3;
    return has_heavy_headers || makes_little_code(search);
}

/* Time and memory. Cheap and likely strategies come first; the blunt ones only when no longer baseline will follow.
 */
static bool find_cost(struct search *search)
{
    bool has_ptx = search->subject.code_map.frames.count > 0, is_ptx = search->subject.main_source->is_ptx;

    if (suspects_front_end(search) && by_front_end(search, makes_little_code(search)))
        return true;
    if (search->is_front_end && !search->is_last_try)
        return false;
    if (!search->is_front_end &&
        (by_edits(search, false, false) || (!search_is_spread(search) && by_regions(search, false, true))))
        return true;
    /* Much code may fold to little PTX, and still cost its time. */
    bool ptx_misleads =
        has_ptx && !is_ptx && !search_is_spread(search) && !search->is_front_end && !equals(search->stage, "ptxas");
    if (ptx_misleads && (by_edits(search, true, false) || by_regions(search, true, true)))
        return true;
    if (!search->is_last_try || search->is_front_end)
        return false;
    if (!search_is_spread(search) && (by_edits(search, false, true) || by_regions(search, false, false)))
        return true;
    return !is_ptx && search->subject.command.sources.count == 1 && by_declarations(search);
}

/* nvcc stops at the first architecture that runs out of a resource, and a later one may need more places changed.
 */
static void cover_every_architecture(struct search *search)
{
    struct subject *subject = &search->subject;
    enum depth narrow = search->depth;
    const site_list *sites = &search->findings.at[0].sites;
    size_t partial = search->findings.count;

    if (narrow == DEPTH_WHOLE || traits_architectures(&subject->command) == 1)
        return;
    search->depth = DEPTH_WHOLE;
    const struct probe *whole = prober_wait(&subject->prober, search_try(search, sites->at, sites->count, 0));
    const json_t *stages = json_object_get(whole->record, "stages");
    const char *arch = json_get_string(json_array_get(stages, json_array_size(stages) - 1), "arch");
    search->depth = narrow;
    if (!arch || equals(arch, subject->arch) || !symptom_shows(&search->symptom, whole->messages))
        return;
    AUTO_FREE char *first_arch = xstrdup(subject->arch);
    subject_narrow_to(subject, arch);
    if (!by_edits(search, false, false)) {
        subject_narrow_to(subject, first_arch);
        return;
    }
    for (size_t i = 0; i < partial; i++)
        free(search->findings.at[i].sites.at);
    search->findings.count -= partial;
    memmove(search->findings.at, search->findings.at + partial, search->findings.count * sizeof(struct finding));
}

static bool find_failure(struct search *search)
{
    enum failure_kind kind = search->symptom.failure.kind;

    if (kind == FAILURE_OTHER && by_message(search))
        return true;
    if (kind == FAILURE_OTHER || kind == FAILURE_CRASH) /* Most likely one statement; else too much code. */
        return by_regions(search, false, false) || by_edits(search, false, false);
    if (by_edits(search, false, false)) {
        cover_every_architecture(search);
        return true;
    }
    return by_message(search) ||
           (query_is_about_code(&(struct site_query){.failure = kind}) && by_regions(search, false, false));
}

static bool find_once(struct search *search)
{
    struct subject *subject = &search->subject;
    enum metric metric = search->symptom.metric;

    if (!subject->main_source)
        return by_kernels(search);
    subject_read(subject);
    if (search->kernel)
        code_map_focus(&subject->code_map, search->kernel);
    if (metric == METRIC_TIME || metric == METRIC_MEMORY)
        return find_cost(search);
    if (metric == METRIC_ERROR)
        return find_failure(search);
    return by_edits(search, false, false) || (metric == METRIC_CODE && by_regions(search, false, true));
}

/* Against a stopped baseline only a full cure is believed; failing that, the baseline gets longer. */
static bool find_cause(struct search *search)
{
    for (;;) {
        search->is_last_try =
            search->is_last_try || !among(json_get_string(search->baseline, "outcome"), "time_limit cpu_limit");
        if (find_once(search))
            return true;
        if (search->is_last_try || search->subject.prober.halted)
            return false;
        search->is_last_try = !baseline_extend(search);
    }
}

static char *describe_symptom(const struct search *search)
{
    const json_t *record = search->baseline, *kernel = symptom_worst_kernel(search->symptom.metric, record);
    const char *bound = search->stopped ? "more than " : "";

    switch (search->symptom.metric) {
    case METRIC_TIME:
        return xformat("It takes %s%s of CPU", bound, units_duration(json_get_number(record, "cpu_s")).text);
    case METRIC_MEMORY:
        return xformat("It takes %s%s of memory", bound, units_size(json_get_integer(record, "peak_bytes")).text);
    case METRIC_SPILLS:
        if (!json_get_present(kernel, "spill_count"))
            return xformat("A kernel has %s of local memory",
                           units_size(json_get_integer(kernel, "stack_bytes")).text);
        return xformat("A kernel has %lld spill instructions and %s of local memory",
                       (long long)json_get_integer(kernel, "spill_count"),
                       units_size(json_get_integer(kernel, "stack_bytes")).text);
    case METRIC_REGISTERS:
        return xformat("A kernel uses %lld registers", (long long)json_get_integer(kernel, "registers"));
    case METRIC_CODE:
        return xformat("It makes %s of code", units_size((int64_t)search->before).text);
    default:
        return xstrdup(search->symptom.has_pattern || search->symptom.failure.kind == FAILURE_OLIMIT
                           ? "The compiler prints the message"
                           : "The compile fails");
    }
}

static json_t *answer_with(struct search *search, const char *verdict, char *summary)
{
    json_t *answer = answer_build(search, verdict, summary);

    free(summary);
    return answer;
}

static json_t *answer_healthy(struct search *search)
{
    const json_t *record = search->baseline;
    enum metric metric = search->symptom.metric;
    bool hit_limit = outcome_is_limit(json_get_string(search->subject.question->job, "outcome"));

    if (search->symptom.has_pattern)
        return answer_with(search, "healthy", xstrdup("No message of the compiler matches."));
    if (search->stopped || among(json_get_string(record, "outcome"), "error crashed"))
        return answer_with(
            search, "inconclusive",
            xstrdup("The compile doesn't finish, so this metric can't be measured; ask without --metric."));
    if (metric > METRIC_MEMORY && metric != METRIC_ERROR && !json_array_size(json_object_get(record, "kernels")) &&
        recipe_narrow_depth(&search->subject.command, NULL) == DEPTH_PTX)
        return answer_with(search, "inconclusive",
                           xstrdup("The command makes no machine code, so this metric can't be measured; ask about "
                                   "one with -cubin and -arch=sm_NN."));
    return answer_with(
        search, "healthy",
        xformat("Nothing to explain: it compiles in %s of CPU and %s of memory.%s",
                units_duration(json_get_number(record, "cpu_s")).text,
                units_size(json_get_integer(record, "peak_bytes")).text,
                hit_limit ? " The job's limit is too low for it, or the machine was busy: raise the limit." : ""));
}

static json_t *answer_found(struct search *search, const char *symptom, fix_judge *judge)
{
    search_weigh(search, false);
    const struct node *kernel = origin_find_kernel(search);

    fix_prepare(search);
    json_t *sink = sink_find(search, kernel);
    fix_confirm(search);
    json_t *trigger = trigger_find(search);
    json_t *run = judge ? judge(search) : NULL;
    json_t *answer = answer_with(search, "found", xformat("%s.", symptom));
    json_object_set_new(answer, "run", run ? run : json_null());
    json_object_set_new(answer, "sink", sink);
    json_object_set_new(answer, "trigger", trigger);
    return answer;
}

/* When even the unedited copy fails, no probe has shown anything. Gives its first error, which the caller frees. */
static char *error_of_copy(struct search *search)
{
    struct subject *subject = &search->subject;
    struct failure failure;

    if (subject->line_info && subject->line_info->state != PROBE_FAILED)
        return NULL;
    const struct probe *copy =
        prober_wait(&subject->prober, prober_submit(&subject->prober, (struct variant){.depth = search->depth},
                                                    subject_limits(subject, FRONT_END_S)));
    if (copy->state != PROBE_FAILED)
        return NULL;
    diagnostics_find_failure(copy->messages, &failure);
    char *error =
        failure.message ? xstrdup(failure.message) : xstrndup(copy->messages, strcspn(copy->messages, "\n"));
    diagnostics_fini(&failure);
    return error;
}

static json_t *investigate(struct search *search, fix_judge *judge)
{
    const struct prober *prober = &search->subject.prober;

    baseline_measure(search);
    if (!search->baseline || (prober->halted && !baseline_is_ill(search)))
        return answer_with(search, "inconclusive",
                           xstrdup("The search ended before the compile was measured; raise --budget."));
    if (!baseline_is_ill(search))
        return answer_healthy(search);
    AUTO_FREE char *symptom = describe_symptom(search);
    if (find_cause(search))
        return answer_found(search, symptom, judge);
    if (prober->halted)
        return answer_with(search, "inconclusive",
                           xformat("%s, and the search ended before it found why. Asking again goes on from here; "
                                   "so does a higher --budget.",
                                   symptom));
    if (search->symptom.metric == METRIC_ERROR)
        return answer_with(search, "inconclusive",
                           xformat("%s, and no edit that was tried changes that.", symptom));
    AUTO_FREE char *error = error_of_copy(search);
    if (error)
        return answer_with(
            search, "inconclusive",
            xformat("%s, but a copy of its sources doesn't compile here, so no edit could be tried: %s", symptom,
                    error));
    json_t *trigger = trigger_find(search);
    json_t *answer = answer_with(
        search, "diffuse",
        xformat("%s, and no few lines are at fault%s.", symptom,
                search->is_front_end ? ": most of it goes into parsing headers and instantiating many templates"
                                     : ""));
    json_object_set_new(answer, "trigger", trigger);
    return answer;
}

json_t *why_answer(const struct question *question, fix_judge *judge, struct error *err)
{
    AUTO_FREE char *repro = json_get_bytes(question->params, "repro");
    struct search search = {.keeps_outputs = judge != NULL};
    json_t *answer = NULL;

    if (symptom_init(&search.symptom, question->params, err) == 0 &&
        (!repro || repro_check_folder(repro, err) == 0) && subject_init(&search.subject, question, err) == 0)
        answer = investigate(&search, judge);
    if (search.subject.prober.fault.code)
        *err = search.subject.prober.fault;
    if (answer && (search.subject.prober.fault.code || (repro && repro_write(&search, answer, repro, err) < 0))) {
        json_decref(answer);
        answer = NULL;
    }
    VEC_EACH (finding, &search.findings) {
        VEC_EACH (fix, &finding->fixes)
            json_decref(fix->verification);
        free(finding->fixes.at);
        free(finding->sites.at);
    }
    free(search.findings.at);
    free(search.kernel);
    json_decref(search.baseline);
    symptom_fini(&search.symptom);
    subject_fini(&search.subject);
    return answer;
}
