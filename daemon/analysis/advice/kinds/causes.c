/* What `why` finds in the costliest files. A cause in a header is counted once, for all the files that share it. */
#include "advice/advisor.h"
#include "base/path.h"
#include "search/fix.h"
#include "search/why.h"

#include <math.h>

static double own_s(const struct compile *compile)
{
    return compile_cpu_s(compile) - compile_parsing_s(compile);
}

static bool is_in_kernels(const struct compile *compile)
{
    return compile_code_s(compile) >= CAUSE_CODE_SHARE * compile_cpu_s(compile);
}

static bool is_suspect(const struct compile *compile)
{
    return own_s(compile) >= LEAST_SUSPECT_S &&
           (is_in_kernels(compile) || own_s(compile) >= CAUSE_OWN_SHARE * compile_cpu_s(compile));
}

/* What isn't in kernels is likelier to be in headers, which are cheaper to try. */
static double promise(struct advisor *advisor)
{
    double total_s = 0;

    VEC_EACH (compile, &advisor->catalog.compiles)
        total_s += is_suspect(*compile) ? fmax(compile_code_s(*compile), own_s(*compile) / 4) : 0;
    return total_s;
}

/* Headers are for the kind that sees all of their users. */
static const struct finding *best_finding(const struct search *search)
{
    VEC_EACH (cause, &search->causes)
        if (!equals(cause->kind, "include"))
            return cause;
    VEC_EACH (advice, &search->advice)
        if (!equals(advice->kind, "include") && advice->fixes.count)
            return advice;
    return NULL;
}

static json_t *read_search(struct search *search)
{
    const struct finding *finding = best_finding(search);

    if (!finding)
        return json_pack("{s:b}", "diffuse", !search->causes.count && !search->subject.prober.halted);
    json_t *places = json_array();
    VEC_EACH (place, &finding->places)
        json_array_append_new(places, advice_place_json(*place));
    json_t *found = json_pack("{s:s,s:o,s:o,s:f}", "kind", finding->kind, "places", places, "explanation",
                              json_of_string(finding->explanation), "share",
                              finding->saving * (1 - search->whole.empty / fmax(search->whole.before, 1e-9)));
    if (finding->fixes.count) {
        const struct fix *fix = finding->fixes.at;
        AUTO_FREE char *warning = fix_warning(search, finding, fix);

        json_object_set_new(found, "fix",
                            json_pack("{s:o,s:s?,s:i,s:o}", "edits", change_edits_json(&fix->probe->variant.edits),
                                      "flags", fix->probe->variant.flags, "risk", fix->risk, "warning",
                                      json_of_string(warning)));
    }
    return found;
}

static json_t *search_one(const struct question *asked, const struct compile *compile, const void *data,
                          struct error *err)
{
    struct question question = *asked;

    (void)compile, (void)data;
    question.metric = "time";
    return why_read(&question, read_search, err);
}

/* The compiles that a change reaches: the readers of its files, or for flags alone the one that was searched. */
static void list_reached(const struct advisor *advisor, const struct change *change, const struct compile *searched,
                         compile_list *reached)
{
    AUTO_STRINGS struct strings paths = {0};

    change_list_files(change, &paths);
    catalog_add_readers(&advisor->catalog, &paths, reached);
    if (!paths.count)
        VEC_PUSH(reached, searched);
}

/* Returns why the fix can't be offered, or NULL. The caller frees it. */
static char *measure_fix(struct advisor *advisor, struct advice *advice, const struct compile *searched)
{
    AUTO_COMPILES compile_list reached = {0}, suspects = {0}, sample = {0};
    AUTO_ATTEMPTS attempt_list attempts = {0};
    AUTO_STRINGS struct strings paths = {0};
    double cpu_s = 0;

    change_list_files(&advice->change, &paths);
    char *problem = catalog_why_unchecked(&advisor->catalog, &paths);
    list_reached(advisor, &advice->change, searched, &reached);
    VEC_EACH (compile, &reached) {
        cpu_s += is_suspect(*compile) ? compile_cpu_s(*compile) - own_s(*compile) / 2 : compile_cpu_s(*compile);
        if (is_suspect(*compile))
            VEC_PUSH(&suspects, *compile);
    }
    bool is_whole = tasks_would_fit(&advisor->tasks, cpu_s, reached.count);
    advisor_sample(advisor, &suspects, &sample);
    attempts_run(&advisor->tasks, "trying a fix", &advice->change, is_whole ? &reached : &sample, &attempts);
    VEC_EACH (attempt, &attempts) {
        /* Where the kernels stay as they are and little time goes, the difference is the clock's. */
        bool is_touched = attempt->compile == searched || !attempt->same_code || !attempt->keeps_kernels ||
                          is_suspect(attempt->compile);

        if (attempt_compiled(attempt) && is_touched)
            advice_add_attempt(advice, attempt, advisor_pace(advisor));
        if (attempt_compiled(attempt) && !attempt->same_code && advice->risk == ADVICE_SAME_CODE)
            advice->risk = ADVICE_HARMLESS_EDIT;
        problem = problem || attempt_compiled(attempt) ? problem : attempt_error(attempt);
    }
    advice_extrapolate(advice, &suspects);
    advice->is_measured = advisor_sample_suffices(advice->tried, suspects.count);
    advisor->left_something |= !is_whole;
    return problem || is_whole ? problem
                               : xformat("there wasn't time to compile it with all %zu files", reached.count);
}

static void add_fix(struct advisor *advisor, struct advice *advice, const struct compile *searched,
                    const json_t *fix)
{
    static const enum advice_risk risks[] = {[RISK_SAME_CODE] = ADVICE_SAME_CODE,
                                             [RISK_HARMLESS_EDIT] = ADVICE_HARMLESS_EDIT,
                                             [RISK_EDIT] = ADVICE_EDIT,
                                             [RISK_FLAGS] = ADVICE_TRADE};
    AUTO_COMPILES compile_list reached = {0};

    advice->risk = risks[json_get_integer(fix, "risk")];
    advice->change.flags = json_get_string(fix, "flags");
    change_read_edits(&advice->change, json_object_get(fix, "edits"));
    list_reached(advisor, &advice->change, searched, &reached);
    AUTO_FREE char *problem = measure_fix(advisor, advice, searched);
    if (problem) {
        advice_say(advice, "`ptxwatch why %lld` has a fix, which isn't offered for the build, as %s.",
                   (long long)searched->job.id, problem);
        change_fini(&advice->change);
        return;
    }
    advice->warning = json_get_bytes(fix, "warning");
    if (advice->change.flags)
        advice_set_flags(advice, advice->change.flags, &reached);
    advice->change.flags = NULL;
}

/* With nothing to try, the suspects that read the cause's first file are taken to pay the same share. */
static void estimate(const struct advisor *advisor, struct advice *advice, const struct compile *searched,
                     double share)
{
    AUTO_FREE char *path = json_get_bytes(json_array_get(advice->places, 0), "file");
    struct saving saving = {.compile = searched};
    AUTO_COMPILES compile_list sharers = {0};

    for (int i = 0; i < PHASE_COUNT; i++)
        saving.phase_s[i] = share * searched->phase_s[i];
    VEC_PUSH(&advice->savings, saving);
    VEC_EACH (reader, catalog_readers(&advisor->catalog, path ? path : ""))
        if (is_suspect(*reader))
            VEC_PUSH(&sharers, *reader);
    advice_extrapolate(advice, &sharers);
    advice_say(advice, "The saving is what these lines carry; how much of that can go is your choice.");
}

/* Appends the compiles that it explains. */
static void conclude(struct advisor *advisor, const struct compile *searched, const json_t *found,
                     compile_list *explained)
{
    struct advice advice = advice_new(json_get_string(found, "kind"), ADVICE_EDIT, EFFORT_PATCH);
    AUTO_FREE char *explanation = json_get_bytes(found, "explanation");
    const json_t *first = json_array_get(json_object_get(found, "places"), 0);
    AUTO_FREE char *path = json_get_bytes(first, "file");
    AUTO_COMPILES compile_list payers = {0};

    JSON_EACH (place, json_object_get(found, "places"))
        advice_add_place_json(&advice, place);
    advice_say(&advice, "%s", explanation ? explanation : "");
    if (json_get_present(found, "fix"))
        add_fix(advisor, &advice, searched, json_object_get(found, "fix"));
    else
        estimate(advisor, &advice, searched, json_get_number(found, "share"));
    VEC_EACH (saving, &advice.savings) {
        if (saving_total_s(saving) >= LEAST_FILE_SHARE * compile_cpu_s(saving->compile)) {
            VEC_PUSH(&payers, saving->compile);
            VEC_PUSH(explained, saving->compile);
        }
    }
    AUTO_FREE char *names = advice_list_sources(&payers);
    if (payers.count > 1)
        advice_say(&advice, "%s all pay for it; the figures above are those of %s.", names,
                   path_base(searched->job.source));
    advice.summary = xformat("Change %s:%lld, which slows %s", path_base(path ? path : searched->job.source),
                             (long long)json_get_integer(first, "first"), names);
    advisor_offer(advisor, &advice);
}

static double unexplained_s(const struct advisor *advisor, const compile_list *explained)
{
    double total_s = 0;

    VEC_EACH (compile, &advisor->catalog.compiles)
        total_s += is_suspect(*compile) && !compiles_hold(explained, *compile) ? own_s(*compile) : 0;
    return total_s;
}

static void advise(struct advisor *advisor)
{
    struct task_plan plan = {.activity = "searching for a cause", .run = search_one, .runs_alone = true};
    AUTO_COMPILES compile_list explained = {0};
    int searches = 0;

    VEC_EACH (advice, &advisor->advice)
        VEC_EACH (saving, &advice->savings)
            if (equals(advice->kind, "include") && saving_total_s(saving) >= own_s(saving->compile) / 2)
                VEC_PUSH(&explained, saving->compile);
    VEC_EACH (compile, &advisor->catalog.compiles) {
        if (!is_suspect(*compile) || compiles_hold(&explained, *compile))
            continue;
        AUTO_FREE char *what = xformat("a search in %s", path_base((*compile)->job.source));
        if (searches++ == MOST_SEARCHES || unexplained_s(advisor, &explained) < advisor_least_s(advisor) ||
            !advisor_may_spend(advisor, SEARCH_COMPILES * compile_cpu_s(*compile), what))
            return;
        json_auto_t *results = tasks_collect(&advisor->tasks, &plan, &(compile_list){compile, 1, 1});
        const json_t *found = json_array_get(results, 0);
        if (json_get_string(found, "kind"))
            conclude(advisor, *compile, found, &explained);
        else if (json_get_bool(found, "diffuse"))
            advisor_note(advisor, "No few lines are at fault in %s; `ptxwatch profile %lld` divides its %s.",
                         path_base((*compile)->job.source), (long long)(*compile)->job.id,
                         units_duration(compile_cpu_s(*compile)).text);
        VEC_PUSH(&explained, *compile);
        /* Slow front ends of one build are alike, so after one search in vain the others are passed over. */
        VEC_EACH (other, &advisor->catalog.compiles)
            if (!json_get_string(found, "kind") && !is_in_kernels(*compile) && !is_in_kernels(*other) &&
                is_suspect(*other))
                VEC_PUSH(&explained, *other);
    }
}

const struct advice_kind advise_causes = {promise, advise};
