#include "advice/advice_answer.h"

#include "advice/advisor.h"
#include "advice/overview.h"
#include "advice/ranking.h"
#include "base/clock.h"
#include "source/patch.h"

#include <math.h>

static const struct advice_kind *const kinds[] = {
    &advise_architectures, &advise_headers,          &advise_merging,     &advise_causes,
    &advise_host_only,     &advise_repeated_kernels, &advise_debug_flags, &advise_critical_path,
};

/* Each kind may take half of the time that is left, or its share by promise, so that none starves the later ones.
 */
static void run_kinds(struct advisor *advisor)
{
    double promises[COUNT(kinds)], ends_at = advisor->tasks.ends_at;

    for (size_t i = 0; i < COUNT(kinds); i++) {
        promises[i] = kinds[i]->promise(advisor);
        promises[i] = promises[i] >= advisor_least_s(advisor) ? promises[i] : 0;
    }
    for (;;) {
        double total = 0, now = clock_steady_s();
        size_t next = 0;

        for (size_t i = 0; i < COUNT(kinds); i++) {
            total += promises[i];
            next = promises[i] > promises[next] ? i : next;
        }
        if (total <= 0)
            break;
        advisor->tasks.ends_at = now + (ends_at - now) * fmax(0.5, promises[next] / total);
        promises[next] = 0;
        kinds[next]->advise(advisor);
    }
    advisor->tasks.ends_at = ends_at;
}

static void add_patch(struct advisor *advisor, const struct change *change, json_t *fix)
{
    AUTO_STRINGS struct strings paths = {0};
    AUTO_EDITS edit_list edits = {0};

    change_list_files(change, &paths);
    VEC_EACH (path, &paths) {
        const struct program *program = catalog_program(&advisor->catalog, *path);
        AUTO_EDITS edit_list own = {0};

        if (!program || !change_edits_for(change, program, &own))
            return;
        edits_copy(&edits, &own);
    }
    edits_settle(&edits);
    AUTO_FREE char *folder = patch_folder(&edits, advisor->question->build->cwd, NAMES_BEHIND_LINKS);
    AUTO_FREE char *patch = edits.count ? patch_text(&edits, folder, NAMES_BEHIND_LINKS) : NULL;
    json_set_string(fix, "patch", patch);
    json_set_string(fix, "patch_dir", patch ? folder : NULL);
}

static json_t *fix_json(struct advisor *advisor, const struct advice *advice)
{
    double before_s = 0;

    if (!advice->has_fix && !advice->change.edits.count)
        return json_null();
    VEC_EACH (saving, &advice->savings)
        before_s += compile_cpu_s(saving->compile);
    json_t *fix =
        json_pack("{s:n,s:n,s:[],s:[],s:b,s:o}", "patch", "patch_dir", "flags", "remove_flags", "same_code",
                  advice->risk == ADVICE_SAME_CODE, "warning", json_of_string(advice->warning));
    if (advice->savings.count)
        json_object_update_new(fix,
                               json_pack("{s:{s:o},s:{s:o}}", "before", "cpu_s", json_of_seconds(before_s), "after",
                                         "cpu_s", json_of_seconds(before_s - advice_alone_s(advice))));
    add_patch(advisor, &advice->change, fix);
    json_object_update(fix, advice->fix_details);
    return fix;
}

static json_t *advice_json(struct advisor *advisor, const struct advice *advice)
{
    return json_pack("{s:s,s:o,s:O,s:o,s:o,s:o,s:o,s:b,s:I,s:I,s:o}", "kind", advice->kind, "summary",
                     json_of_string(advice->summary), "places", advice->places, "explanation",
                     json_of_string(text_string(&advice->explanation)), "saves_cpu_s",
                     json_of_seconds(advice->saves_s), "alone_cpu_s",
                     json_of_seconds(fmax(0, advice_alone_s(advice))), "saves_wall_s",
                     json_of_seconds(advice->saves_wall_s > 0 ? advice->saves_wall_s : -1), "measured",
                     advice->is_measured, "compiles", (json_int_t)advice->savings.count, "tried",
                     (json_int_t)advice->tried, "fix", fix_json(advisor, advice));
}

static void note_left_out(struct advisor *advisor)
{
    AUTO_COMPILES compile_list failed = {0};

    VEC_EACH (compile, &advisor->question->build->compiles)
        if (compile->job.source &&
            (compile->job.measured.result == RESULT_FAILED || measurement_was_stopped(&compile->job.measured)))
            VEC_PUSH(&failed, compile);
    AUTO_FREE char *names = advice_list_sources(&failed);
    if (failed.count)
        advisor_note(advisor,
                     "Left out, as they failed or were stopped: %s. `ptxwatch why %lld` explains the first.", names,
                     (long long)failed.at[0]->job.id);
    else if (!advisor->catalog.compiles.count)
        advisor_note(advisor,
                     "No compile of this build can be replayed: a cache answered for them, or their sources "
                     "aren't in this history. Build again from clean, without the cache.");
    if (advisor->tasks.fault.code)
        advisor_note(advisor, "A compile couldn't be replayed: %s.", advisor->tasks.fault.message);
}

json_t *advice_answer(const struct build_question *question)
{
    json_t *answer = overview_json(question->build), *list = json_array();
    struct advisor advisor;
    double saves_s = 0;

    advisor_init(&advisor, question);
    run_kinds(&advisor);
    note_left_out(&advisor);
    advice_rank(&advisor.advice, question->build);
    VEC_EACH (advice, &advisor.advice) {
        json_array_append_new(list, advice_json(&advisor, advice));
        saves_s += advice->risk == ADVICE_TRADE ? 0 : advice->saves_s;
    }
    json_object_update_new(
        answer, json_pack("{s:o,s:o,s:o,s:b,s:o,s:o}", "advice", list, "saves_cpu_s", json_of_seconds(saves_s),
                          "notes", json_of_strings(advisor.notes.at), "complete",
                          !advisor.left_something && !advisor.tasks.was_cut && !advisor.tasks.fault.code,
                          "spent_cpu_s", json_of_seconds(advisor.tasks.spent_s), "elapsed_s",
                          json_of_seconds(clock_steady_s() - advisor.tasks.started_at)));
    advisor_fini(&advisor);
    return answer;
}
