/*
 * Headers that many files pay for and few need. Each compile proposes what it could do without; the proposals
 * become one cut of the shared headers; and each source then gets the #includes that it needs under that cut.
 */
#include "advice/advisor.h"
#include "advice/header_study.h"
#include "base/path.h"
#include "search/slimming_edits.h"

#include <math.h>
#include <string.h>

/* Reading a compile's headers takes about this much of it. */
#define STUDY_SHARE 0.15
enum { MOST_STUDIED = 64, MOST_LINES = 8 };

struct plan {
    struct advisor *advisor;
    struct header_cut cut;
    compile_list candidates; /* whose headers cost something */
    compile_list studied;    /* those, or a sample of them; later also the other readers of the cut */
    json_t *proposals;       /* as the first of `studied` */
    json_t *settled;         /* as the build's compiles: how each got by under the cut */
    const char *form;        /* the key of the proposals that is followed */
    double *shares;          /* as `studied`: what each is expected to save */
    bool is_whole;           /* there is time to compile every file that the patch reaches */
};

static void list_candidates(const struct advisor *advisor, double floor_s, compile_list *candidates)
{
    VEC_EACH (compile, &advisor->catalog.compiles)
        if (recipe_can_narrow(&(struct recipe){.command = *catalog_command(&advisor->catalog, *compile)}) &&
            compile_headers_s(*compile) - floor_s >= LEAST_FILE_SHARE * compile_cpu_s(*compile))
            VEC_PUSH(candidates, *compile);
}

/* Few projects can do without more than half of their headers. */
static double promise(struct advisor *advisor)
{
    AUTO_COMPILES compile_list candidates = {0};
    double total_s = 0;

    list_candidates(advisor, 0, &candidates);
    VEC_EACH (compile, &candidates)
        total_s += compile_headers_s(*compile);
    return total_s / 2;
}

static json_t *study(struct plan *plan, const char *activity, task_function *run, const compile_list *compiles)
{
    return tasks_collect(&plan->advisor->tasks,
                         &(struct task_plan){.activity = activity, .run = run, .data = &plan->cut}, compiles);
}

static const json_t *proposal_of(const struct plan *plan, size_t index, const char *form)
{
    const json_t *proposal = json_object_get(json_array_get(plan->proposals, index), form);

    return json_get_number(proposal, "share") >= LEAST_PLANNED_SHARE ? proposal : NULL;
}

static double proposed_s(const struct plan *plan, size_t index, const char *form)
{
    return json_get_number(proposal_of(plan, index, form), "share") * compile_cpu_s(plan->studied.at[index]);
}

static double all_proposed_s(const struct plan *plan, const char *form)
{
    double total_s = 0;

    for (size_t i = 0; i < json_array_size(plan->proposals); i++)
        total_s += proposed_s(plan, i, form);
    return total_s;
}

/* Lines can go for all, so every proposal's do. Declarations can't, so the compile that gains most has its way. */
static void choose_cut(struct plan *plan)
{
    bool is_plain = all_proposed_s(plan, "plain") >= UNGUARDED_SHARE * all_proposed_s(plan, "lean");
    size_t leader = 0;

    plan->form = is_plain ? "plain" : "lean";
    for (size_t i = 0; i < json_array_size(plan->proposals); i++) {
        if (is_plain)
            header_cut_add(&plan->cut, proposal_of(plan, i, "plain"));
        if (json_get_number(proposal_of(plan, i, "lean"), "share") >
            json_get_number(proposal_of(plan, leader, "lean"), "share"))
            leader = i;
    }
    if (!is_plain)
        header_cut_add(&plan->cut, proposal_of(plan, leader, "lean"));
    bool cuts_a_line = false;
    VEC_EACH (range, &plan->cut.ranges)
        cuts_a_line |= range->is_include;
    /* Declarations go only to let a line go, and all of those may have been too light to cut. */
    if (!cuts_a_line) {
        header_cut_fini(&plan->cut);
        plan->cut = (struct header_cut){.floor = advisor_floor(plan->advisor)};
    } else if (!is_plain) {
        plan->cut.macro = slimming_guard_name_for(plan->cut.ranges.at->path);
    }
}

static void add_readers(const struct plan *plan, compile_list *compiles)
{
    AUTO_STRINGS struct strings paths = {0};
    AUTO_COMPILES compile_list readers = {0};

    change_list_files(&plan->cut.change, &paths);
    catalog_add_readers(&plan->advisor->catalog, &paths, &readers);
    VEC_EACH (reader, &readers)
        if (!compiles_hold(compiles, *reader))
            VEC_PUSH(compiles, *reader);
}

/* Completes the headers' part of the patch, and returns the seconds that the studied compiles should save. */
static double foresee(struct plan *plan)
{
    double total_s = 0;

    json_array_clear(plan->settled);
    header_cut_edit(&plan->cut, &plan->advisor->catalog);
    if (plan->is_whole)
        add_readers(plan, &plan->studied);
    json_auto_t *results = study(plan, "planning the includes", header_study_foresee, &plan->studied);
    plan->shares = xrealloc(plan->shares, (plan->studied.count + 1) * sizeof(double));
    JSON_EACH (result, results) {
        double share = json_get_number(result, "share");

        plan->shares[result_index] = share >= LEAST_PLANNED_SHARE ? share : 0;
        total_s += plan->shares[result_index] * compile_cpu_s(plan->studied.at[result_index]);
        change_read_edits(&plan->cut.change, json_object_get(result, "edits"));
    }
    return total_s;
}

/*
 * Headers often save a fifth, which is also what a change in the machine's load does. So of the saving at the
 * present pace, the one at the build's, and the plan's, the middle one counts.
 */
static double likeliest_pace(struct advisor *advisor, const struct attempt *attempt, double share)
{
    double planned = attempt->after.cpu_s / fmax(1e-3, (1 - share) * compile_cpu_s(attempt->compile));

    return fmax(fmin(1, advisor_pace(advisor)), fmin(fmax(1, advisor_pace(advisor)), planned));
}

/* A compile that saves nothing by the plan counts as that, whatever the clock says. */
static void add_outcome(struct advisor *advisor, struct advice *advice, const struct compile *compile,
                        const json_t *result)
{
    struct attempt attempt = attempt_read(compile, json_object_get(result, "attempt"));
    double share = json_get_number(result, "share");

    if (share >= LEAST_PLANNED_SHARE && attempt_changes_nothing(&attempt))
        advice_add_attempt(advice, &attempt, likeliest_pace(advisor, &attempt, share));
    else if (json_is_object(result) &&
             (!json_get_present(result, "attempt") || attempt.after.result != RESULT_UNKNOWN))
        VEC_PUSH(&advice->savings, (struct saving){.compile = compile});
    measurement_fini(&attempt.after);
}

static json_t *settled_result(const struct plan *plan, const struct compile *compile)
{
    return json_array_get(plan->settled, (size_t)(compile - plan->advisor->question->build->compiles.at));
}

/* Each is settled once for a cut, since a compile that fails isn't in the cache. */
static void settle(struct plan *plan, const compile_list *compiles)
{
    const struct build *build = plan->advisor->question->build;
    AUTO_COMPILES compile_list open = {0};

    while (json_array_size(plan->settled) < build->compiles.count)
        json_array_append_new(plan->settled, json_null());
    VEC_EACH (compile, compiles)
        if (json_is_null(settled_result(plan, *compile)))
            VEC_PUSH(&open, *compile);
    json_auto_t *results = study(plan, "trying fewer headers", header_study_settle, &open);
    JSON_EACH (result, results)
        json_array_set(plan->settled, (size_t)(open.at[result_index] - build->compiles.at), result);
}

static double share_of(const struct plan *plan, const struct compile *compile)
{
    for (size_t i = 0; i < plan->studied.count; i++)
        if (plan->studied.at[i] == compile)
            return plan->shares[i];
    return 0;
}

/* The sample corrects the plan's shares, and the studied compiles speak for the rest. */
static void estimate(struct plan *plan, struct advice *advice)
{
    AUTO_COMPILES compile_list gaining = {0}, sample = {0}, counted = {0};
    double expected_s = 0;

    for (size_t i = 0; i < plan->studied.count; i++)
        if (plan->shares[i] > 0)
            VEC_PUSH(&gaining, plan->studied.at[i]);
    advisor_sample(plan->advisor, &gaining, &sample);
    settle(plan, &sample);
    VEC_EACH (compile, &sample)
        add_outcome(plan->advisor, advice, *compile, settled_result(plan, *compile));
    VEC_EACH (saving, &advice->savings) {
        VEC_PUSH(&counted, saving->compile);
        expected_s += share_of(plan, saving->compile) * compile_cpu_s(saving->compile);
    }
    double correction = expected_s > 0 ? advice_alone_s(advice) / expected_s : 0;
    advice->is_measured = advisor_sample_suffices(counted.count, gaining.count);
    for (size_t i = 0; i < plan->studied.count; i++) {
        struct saving saving = {.compile = plan->studied.at[i]};

        for (int phase = 0; phase < PHASE_COUNT; phase++)
            saving.phase_s[phase] = fmin(1, correction * plan->shares[i]) * saving.compile->phase_s[phase];
        if (!compiles_hold(&counted, saving.compile))
            VEC_PUSH(&advice->savings, saving);
    }
    advice_extrapolate(advice, &plan->candidates);
}

/* Returns why the patch can't be offered, or NULL. The caller frees it. */
static char *make_patch(struct plan *plan, struct advice *advice)
{
    struct advisor *advisor = plan->advisor;
    struct advice whole = advice_new(advice->kind, advice->risk, advice->effort);
    AUTO_COMPILES compile_list reached = {0};
    AUTO_ATTEMPTS attempt_list attempts = {0};
    AUTO_STRINGS struct strings paths = {0};
    char *problem = NULL;

    for (size_t i = 0; i < plan->studied.count; i++)
        if (plan->shares[i] > 0)
            VEC_PUSH(&reached, plan->studied.at[i]);
    add_readers(plan, &reached);
    settle(plan, &reached);
    change_add_change(&whole.change, &plan->cut.change);
    VEC_EACH (compile, &reached) {
        add_outcome(advisor, &whole, *compile, settled_result(plan, *compile));
        change_read_edits(&whole.change, json_object_get(settled_result(plan, *compile), "edits"));
    }
    /* Most of these were just compiled; not so a source that is built twice, or that another includes. */
    change_list_files(&whole.change, &paths);
    problem = plan->cut.macro ? NULL : catalog_why_unchecked(&advisor->catalog, &paths);
    reached.count = 0;
    catalog_add_readers(&advisor->catalog, &paths, &reached);
    attempts_run(&advisor->tasks, "confirming the patch", &whole.change, &reached, &attempts);
    VEC_EACH (attempt, &attempts)
        problem = problem || attempt_changes_nothing(attempt) ? problem : attempt_error(attempt);
    whole.is_measured = true;
    advice_fini(problem ? &whole : advice);
    *advice = problem ? *advice : whole;
    return problem;
}

static int by_weight(const void *first, const void *second)
{
    double ahead =
        json_get_number(*(json_t *const *)second, "weight") - json_get_number(*(json_t *const *)first, "weight");

    return (ahead > 0) - (ahead < 0);
}

/* The #includes that go, by what they cost the compiles that gain. */
static json_t *weigh_lines(const struct plan *plan, const compile_list *gaining)
{
    json_auto_t *by_place = json_object();
    json_t *lines = json_array();

    for (size_t i = 0; i < json_array_size(plan->proposals); i++) {
        const json_t *proposal =
            compiles_hold(gaining, plan->studied.at[i]) ? proposal_of(plan, i, plan->form) : NULL;

        JSON_EACH (range, json_object_get(proposal, "ranges")) {
            AUTO_FREE char *path = json_get_bytes(range, "file");
            int number = (int)json_get_integer(range, "first");
            AUTO_FREE char *key = xformat("%d %s", number, json_get_string(range, "file"));
            json_t *line = json_object_get(by_place, key);

            if (!json_get_present(range, "spelling") ||
                (json_get_bool(range, "shared") && !header_cut_holds(&plan->cut, path, number)))
                continue;
            if (!line) {
                json_array_append_new(lines, line = json_copy(range));
                json_object_set(by_place, key, line);
            }
            json_object_set_new(line, "weight",
                                json_real(json_get_number(line, "weight") +
                                          json_get_number(range, "share") * compile_cpu_s(plan->studied.at[i])));
        }
    }
    json_sort(lines, by_weight);
    return lines;
}

static void add_new_name(struct strings *names, const char *name)
{
    if (!strings_contain(names, name))
        strings_add(names, name);
}

static void describe(const struct plan *plan, struct advice *advice)
{
    AUTO_STRINGS struct strings spellings = {0}, holders = {0};
    AUTO_COMPILES compile_list gaining = {0};

    VEC_EACH (saving, &advice->savings)
        if (saving_total_s(saving) > 0)
            VEC_PUSH(&gaining, saving->compile);
    json_auto_t *lines = weigh_lines(plan, &gaining);
    JSON_EACH (line, lines) {
        json_auto_t *place = json_object();
        AUTO_FREE char *path = json_get_bytes(line, "file"), *spelling = json_get_bytes(line, "spelling");

        if (line_index >= MOST_LINES || json_get_number(line, "weight") <
                                            LEAST_FILE_SHARE * json_get_number(json_array_get(lines, 0), "weight"))
            break;
        json_copy_keys(place, line, "file first last column lines");
        advice_add_place_json(advice, place);
        AUTO_FREE char *name = spelling[0] == '"' ? xformat("\"%s", path_base(spelling + 1)) : xstrdup(spelling);
        add_new_name(&spellings, name);
        add_new_name(&holders, path_base(path));
    }
    AUTO_FREE char *names = advice_list_names(&spellings), *files = advice_list_names(&holders),
                   *sources = advice_list_sources(&gaining);
    advice->summary = xformat("Include less in %s", files);
    advice_say(advice, "%s bring%s in headers that %s parse%s and %s little or none of.", names,
               spellings.count == 1 ? "s" : "", sources, gaining.count == 1 ? "s" : "",
               gaining.count == 1 ? "uses" : "use");
    if (plan->cut.macro)
        advice_say(
            advice,
            "They are there for declarations that few files use. Move those to a header of their own; or let "
            "the other files opt out with %s, which leaves the rest of the project as it is.",
            plan->cut.macro);
    else
        advice_say(advice, "Each file can include the narrower headers that its own code needs.");
    if (advice->change.edits.count && plan->cut.ranges.count && !plan->cut.macro)
        advice->warning =
            xstrdup("The patch was compiled with every file of this build that it reaches. A file outside "
                    "the build that counts on those headers will have to include them itself.");
}

static void find_patch(struct plan *plan, struct advice *advice)
{
    AUTO_FREE char *problem = make_patch(plan, advice);

    /* Under a macro, a file that can't do without the lines simply keeps them. */
    if (problem && !plan->cut.macro && plan->cut.ranges.count && !tasks_are_over(&plan->advisor->tasks)) {
        plan->cut.macro = slimming_guard_name_for(plan->cut.ranges.at->path);
        foresee(plan);
        free(problem);
        problem = make_patch(plan, advice);
    }
    if (problem)
        advisor_note(plan->advisor, "There is no patch for the headers, as %s.", problem);
}

static void try_cut(struct plan *plan)
{
    struct advisor *advisor = plan->advisor;
    struct advice advice = advice_new("include", ADVICE_SAME_CODE, EFFORT_PATCH);
    double scale = compiles_cpu_s(&plan->candidates) / compiles_cpu_s(&plan->studied);

    choose_cut(plan);
    if (scale * all_proposed_s(plan, plan->form) >= advisor_least_s(advisor) &&
        scale * foresee(plan) >= advisor_least_s(advisor))
        estimate(plan, &advice);
    double rest_s = compiles_cpu_s(&plan->studied) * (1 - (double)advice.tried / (double)plan->studied.count) -
                    advice_alone_s(&advice);
    bool is_worthwhile = advice_alone_s(&advice) >= advisor_least_s(advisor);
    if (is_worthwhile && !(plan->is_whole && tasks_would_fit(&advisor->tasks, rest_s, plan->studied.count))) {
        advisor->left_something = true;
        advisor_note(advisor, "A patch for the headers must be compiled with every file that includes them, which "
                              "takes about as long as the build; raise --budget for one.");
    } else if (is_worthwhile && advisor_may_spend(advisor, rest_s, "a patch for the headers")) {
        find_patch(plan, &advice);
    }
    describe(plan, &advice);
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    struct plan plan = {.advisor = advisor, .cut.floor = advisor_floor(advisor), .settled = json_array()};

    list_candidates(advisor, plan.cut.floor->cpu_s, &plan.candidates);
    double cpu_s = compiles_cpu_s(&plan.candidates);
    size_t count = plan.candidates.count;
    plan.is_whole = tasks_would_fit(&advisor->tasks, count > MOST_STUDIED ? cpu_s : 2 * STUDY_SHARE * cpu_s, count);
    while (!plan.is_whole && count > LEAST_SAMPLE &&
           (count > MOST_STUDIED ||
            !tasks_would_fit(&advisor->tasks,
                             3 * STUDY_SHARE * cpu_s * (double)count / (double)plan.candidates.count, count)))
        count = count > MOST_STUDIED ? MOST_STUDIED : count - 1;
    compiles_spread(&plan.candidates, count, &plan.studied);
    if (count && advisor_may_spend(advisor, STUDY_SHARE * compiles_cpu_s(&plan.studied), "fewer headers")) {
        plan.proposals = study(&plan, "reading the headers", header_study_propose, &plan.studied);
        try_cut(&plan);
    }
    header_cut_fini(&plan.cut);
    compiles_fini(&plan.candidates);
    compiles_fini(&plan.studied);
    json_decref(plan.proposals);
    json_decref(plan.settled);
    free(plan.shares);
}

const struct advice_kind advise_headers = {promise, advise};
