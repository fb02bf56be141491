#include "search/scheduler.h"

#include "search/fix.h"
#include "search/preview.h"
#include "search/ranking.h"

/* Cheap and likely ones come first. */
static const struct strategy *const strategies[] = {
    &strategy_message,
    &strategy_link,
    &strategy_python_lines,
    &strategy_failing_statement,
    &strategy_dispatch,
    &strategy_includes,
    &strategy_library_templates,
    &strategy_front_end,
    &strategy_filled_variable,
    &strategy_edits,
    &strategy_library_call,
    &strategy_generated_code,
    &strategy_library_kernels,
    &strategy_edits_by_source,
    &strategy_generated_by_source,
    &strategy_late_message,
    &strategy_all_edits,
    &strategy_statements,
    &strategy_one_instantiation,
    &strategy_variables,
    &strategy_helpful_edits,
    &strategy_host_code,
    &strategy_needed_includes,
};

struct attempt {
    const struct strategy *strategy;
    unsigned yields_to;
    void *plan;
    bool is_planned, is_done;
    finding_list findings;
};

typedef VEC(struct attempt) attempt_list;

/* Those that can give only advice go last, and give way to any cause. */
static void choose(const struct search *search, attempt_list *attempts)
{
    double gains[COUNT(strategies)];

    for (size_t i = 0; i < COUNT(strategies); i++) {
        gains[i] = strategies[i]->gain(search);
        if (gains[i] >= CAUSE_SHARE - ADVICE_SHARE)
            VEC_PUSH(attempts, (struct attempt){.strategy = strategies[i], .yields_to = strategies[i]->yields_to});
    }
    for (size_t i = 0; i < COUNT(strategies) && search->is_last_try; i++)
        if (!strategies[i]->is_for_causes && gains[i] >= ADVICE_SHARE && gains[i] < CAUSE_SHARE - ADVICE_SHARE)
            VEC_PUSH(attempts, (struct attempt){.strategy = strategies[i], .yields_to = COST_ANY});
}

static bool has_cause(const struct attempt *attempt)
{
    VEC_EACH (finding, &attempt->findings)
        if (finding_is_cause(finding))
            return true;
    return false;
}

/* No other fix could be safer, or save twice as much. */
static bool is_unbeatable(const struct attempt *attempt)
{
    VEC_EACH (finding, &attempt->findings)
        if (finding->fixes.count && finding->fixes.at->risk == RISK_SAME_CODE &&
            finding->fixes.at->saving >= RIVAL_SHARE)
            return true;
    return false;
}

enum need { NEEDED, MAY_BE_NEEDED, NEEDLESS };

/* This goes by the table's order and not by who ends first, so the answer is the same on any number of slots. */
static enum need need_for(const attempt_list *attempts, const struct attempt *attempt)
{
    enum need need = NEEDED;

    for (const struct attempt *earlier = attempts->at; earlier < attempt; earlier++) {
        if (is_unbeatable(earlier))
            return NEEDLESS;
        if (!(attempt->yields_to & earlier->strategy->explains))
            continue;
        if (has_cause(earlier))
            return NEEDLESS;
        need = earlier->is_done ? need : MAY_BE_NEEDED;
    }
    return need;
}

static bool has_spare_slots(const struct prober *prober)
{
    return prober->slot_count >= LEAST_SLOTS_TO_GUESS && prober_has_free_slot(prober);
}

static struct trial run_trial(struct search *search, struct attempt *attempt, enum trial_mode mode)
{
    const struct strategy *strategy = attempt->strategy;
    struct trial trial = trial_begin(search, mode);

    if (strategy->plan && !attempt->is_planned) {
        attempt->plan = strategy->plan(search);
        attempt->is_planned = true;
        search_weigh(search, BY_PTX);
    }
    if (attempt->plan || !strategy->plan)
        strategy->run(&trial, attempt->plan);
    if (!trial.waiting)
        fix_complete(&trial);
    return trial;
}

static void guess_ahead(struct search *search, struct attempt *attempt, enum trial_mode mode)
{
    if (!has_spare_slots(&search->subject.prober))
        return;
    struct trial trial = run_trial(search, attempt, mode);
    findings_fini(&trial.findings);
}

static void advance(struct search *search, struct attempt *attempt, enum trial_mode mode)
{
    struct trial trial = run_trial(search, attempt, mode);

    attempt->is_done = !trial.waiting;
    if (attempt->is_done)
        attempt->findings = trial.findings;
    else
        findings_fini(&trial.findings);
}

/* Returns whether any attempt waits. */
static bool run_pass(struct search *search, attempt_list *attempts)
{
    struct prober *prober = &search->subject.prober;
    bool is_waiting = false;

    prober_unwant_all(prober);
    VEC_EACH (attempt, attempts) {
        enum need need = need_for(attempts, attempt);

        if (need == NEEDLESS) {
            findings_fini(&attempt->findings);
            attempt->is_done = true;
        }
        if (!attempt->is_done && (need == NEEDED || has_spare_slots(prober)))
            advance(search, attempt, need == NEEDED ? TRIAL_NEEDED : TRIAL_SPARE);
        if (!attempt->is_done && need == NEEDED)
            guess_ahead(search, attempt, TRIAL_HOPEFUL);

        if (!attempt->is_done && !is_waiting)
            prober->activity = attempt->strategy->activity;
        is_waiting |= !attempt->is_done;
    }
    VEC_EACH (attempt, attempts) {
        if (!attempt->is_done)
            guess_ahead(search, attempt, TRIAL_DOUBTFUL);
        if (is_waiting && has_cause(attempt))
            preview_cause(search, attempt->findings.at);
    }
    return is_waiting;
}

void scheduler_guess(struct search *search)
{
    struct prober *prober = &search->subject.prober;
    struct probe *awaited = search->evidence.compiled;
    struct attempt edits = {.strategy = &strategy_edits}, front_end = {.strategy = &strategy_front_end};

    if (!awaited || !symptom_is_cost(&search->symptom) || search->sample.some)
        return;
    awaited->is_kept = true;
    prober->activity = "profiling the compile";
    while (awaited->turn && !awaited->has_ended && prober->slot_count >= LEAST_SLOTS_TO_GUESS) {
        prober_unwant_all(prober);
        advance(search, &edits, TRIAL_SPARE);
        findings_fini(&edits.findings);
        guess_ahead(search, &edits, TRIAL_HOPEFUL);
        if (front_end.strategy->gain(search) > 0)
            guess_ahead(search, &front_end, TRIAL_DOUBTFUL);
        guess_ahead(search, &edits, TRIAL_DOUBTFUL);
        prober_wait_for_next(prober);
    }
    if (edits.plan)
        edits.strategy->free_plan(edits.plan);
}

void scheduler_find(struct search *search)
{
    attempt_list attempts = {0};
    finding_list all = {0};

    search_weigh(search, BY_PTX);
    choose(search, &attempts);
    while (run_pass(search, &attempts))
        prober_wait_for_next(&search->subject.prober);
    prober_unwant_all(&search->subject.prober);
    VEC_EACH (attempt, &attempts) {
        VEC_EACH (finding, &attempt->findings)
            VEC_PUSH(&all, *finding);
        free(attempt->findings.at);
        if (attempt->plan)
            attempt->strategy->free_plan(attempt->plan);
    }
    free(attempts.at);
    findings_fini(&search->causes);
    findings_fini(&search->advice);
    ranking_divide(&all, &search->causes, &search->advice);
}

void scheduler_complete(struct search *search, void (*task)(struct trial *trial, void *data), void *data)
{
    for (bool is_waiting = true; is_waiting;) {
        struct trial trial = trial_begin(search, TRIAL_NEEDED);

        prober_unwant_all(&search->subject.prober);
        task(&trial, data);
        findings_fini(&trial.findings);
        is_waiting = trial.waiting;
        if (is_waiting)
            prober_wait_for_next(&search->subject.prober);
    }
}
