#include "advice/advice_answer.h"

#include "advice/advisor.h"
#include "advice/overlap.h"
#include "advice/overview.h"
#include "base/clock.h"

#include <math.h>

static const struct advice_kind *const kinds[] = {
    &advise_architectures, &advise_headers,          &advise_merging,     &advise_causes,
    &advise_host_only,     &advise_repeated_kernels, &advise_debug_flags, &advise_critical_path,
};

static double best_proven_s(const struct advisor *advisor)
{
    double most_s = 0;

    VEC_EACH (advice, &advisor->advice)
        most_s = change_is_proven(&advice->change) ? fmax(most_s, advice_alone_s(advice)) : most_s;
    return most_s;
}

/* Each kind may take half of the time that is left, or its share by promise, so that none starves the later ones.
 */
static void run_kinds(struct advisor *advisor, const struct strings *first_of)
{
    double promises[COUNT(kinds)], ends_at = advisor->prober->ends_at;

    for (size_t i = 0; i < COUNT(kinds); i++) {
        promises[i] = !first_of || strings_contain(first_of, kinds[i]->name) ? kinds[i]->promise(advisor) : 0;
        promises[i] = promises[i] >= advisor_least_s(advisor) ? promises[i] : 0;
    }
    for (;;) {
        double total = 0, now = clock_steady_s();
        size_t next = 0;

        for (size_t i = 0; i < COUNT(kinds); i++) {
            total += promises[i];
            next = promises[i] > promises[next] ? i : next;
        }
        if (total <= 0 || (first_of && best_proven_s(advisor) >= RIVAL_SHARE * promises[next]))
            break;
        prober_end_at(advisor->prober, now + (ends_at - now) * fmax(0.5, promises[next] / total));
        promises[next] = 0;
        kinds[next]->advise(advisor);
    }
}

static json_t *change_with_figures(const struct advisor *advisor, const struct advice *advice)
{
    json_t *json = change_json(&advice->change, advisor->build->cwd);
    double before_s = 0;

    VEC_EACH (saving, &advice->savings)
        before_s += compile_cpu_s(saving->compile);
    json_object_update_new(
        json, json_pack("{s:{s:o},s:{s:o}}", "before", "cpu_s",
                        json_of_seconds(advice->savings.count ? before_s : -1), "after", "cpu_s",
                        json_of_seconds(advice->savings.count ? before_s - advice_alone_s(advice) : -1)));
    if (advice->arch)
        json_set_string(json, "arch", advice->arch);
    return json;
}

static json_t *advice_json(struct advisor *advisor, const struct advice *advice)
{
    json_t *json = json_pack("{s:s,s:o,s:O,s:o,s:o,s:o,s:o,s:b,s:I,s:I,s:n,s:n}", "kind", advice->kind, "summary",
                             json_of_string(advice->summary), "places", advice->places, "explanation",
                             json_of_string(advice->explanation), "saves_cpu_s", json_of_seconds(advice->saves_s),
                             "alone_cpu_s", json_of_seconds(fmax(0, advice_alone_s(advice))), "saves_wall_s",
                             json_of_seconds(advice->saves_wall_s > 0 ? advice->saves_wall_s : -1), "measured",
                             advice->is_measured, "compiles", (json_int_t)advice->savings.count, "tried",
                             (json_int_t)advice->tried, "fix", "suggestion");

    /* A patch that only lacked the time for its proof comes with the next answer, and isn't shown half done. */
    const struct change *change = &advice->change;
    bool is_pending = change->edits.count && change->claim != LEVEL_UNPROVEN && !change_is_proven(change) &&
                      !change->proof.is_refuted;
    if (is_pending)
        advisor_postpone(advisor, "the proof of the %s change", advice->kind);
    else if (!change_is_empty(change) || advice->arch)
        json_object_set_new(json, change_is_proven(&advice->change) ? "fix" : "suggestion",
                            change_with_figures(advisor, advice));
    return json;
}

static void note_left_out(struct advisor *advisor)
{
    AUTO_COMPILES compile_list failed = {0};

    VEC_EACH (compile, &advisor->build->compiles)
        if (compile->job.source &&
            (compile->job.measured.result == RESULT_FAILED || measurement_was_stopped(&compile->job.measured)))
            VEC_PUSH(&failed, compile);
    AUTO_FREE char *names = compiles_name(&failed);
    if (failed.count)
        advisor_note(advisor,
                     "Left out, as they failed or were stopped: %s. `ptxwatch why %lld` explains the first.", names,
                     (long long)failed.at[0]->job.id);
    else if (!advisor->catalog.compiles.count)
        advisor_note(advisor,
                     "No compile of this build can be replayed: a cache answered for them, or their sources "
                     "aren't in this history. Build again from clean, without the cache.");
    if (advisor->trouble.code)
        advisor_note(advisor, "A compile couldn't be replayed: %s.", advisor->trouble.message);
    if (advisor->prober->hindrance)
        advisor_note(advisor, "Not every trial could end, because %s.", advisor->prober->hindrance);
}

static json_t *advise(struct prober *prober, struct build *build, const struct strings *first_of)
{
    json_t *answer = overview_json(build), *list = json_array();
    struct advisor advisor;
    double saves_s = 0;

    advisor_init(&advisor, prober, build);
    run_kinds(&advisor, first_of);
    note_left_out(&advisor);
    overlap_rank(&advisor.advice, build);
    VEC_EACH (advice, &advisor.advice) {
        json_array_append_new(list, advice_json(&advisor, advice));
        saves_s += advice->risk == RISK_TRADE || advice_is_suggestion(advice) ? 0 : advice->saves_s;
    }
    json_object_update_new(
        answer,
        json_pack("{s:o,s:o,s:o,s:b,s:o,s:o}", "advice", list, "saves_cpu_s", json_of_seconds(saves_s), "notes",
                  json_of_strings(advisor.notes.at), "complete",
                  !advisor.left_something && prober_was_undisturbed(prober) && !advisor.trouble.code, "spent_cpu_s",
                  json_of_seconds(prober->spent_cpu_s), "elapsed_s", json_of_seconds(prober_elapsed_s(prober))));
    advisor_fini(&advisor);
    return answer;
}

json_t *advice_answer(const struct question *question, struct build *build, const struct strings *first_of,
                      struct error *err)
{
    struct prober prober;
    json_auto_t *answer = prober_init(&prober, question, err) < 0 ? NULL : advise(&prober, build, first_of);

    if (prober.fault.code)
        *err = prober.fault;
    prober_fini(&prober);
    return prober.fault.code ? NULL : json_incref(answer);
}
