#include "search/proving.h"

#include "change/judge.h"

void proving_prepare(struct trial *trial, enum form form)
{
    struct search *search = trial->search;

    if (search->proves && trial->mode == TRIAL_NEEDED && !trial->waiting &&
        recompile_compares(&search->subject, form))
        recompile_ask_original(&search->subject, search->baseline, form)->is_kept = true;
}

static bool judge_findings(struct search *search, finding_list *findings)
{
    bool is_refuted = false;

    VEC_EACH (finding, findings) {
        VEC_EACH (fix, &finding->fixes) {
            if (fix->is_judged)
                continue;
            judge_change(surroundings_catalog(&search->surroundings, &search->subject, search->baseline),
                         &fix->change, NULL);
            fix->is_judged = true;
            if (fix->change.claim == LEVEL_SAME_PROGRAM && !change_is_proven(&fix->change)) {
                fix->risk = RISK_TRADE;
                is_refuted = true;
            }
        }
    }
    return is_refuted;
}

bool proving_judge_fixes(struct search *search)
{
    bool in_causes = search->proves && judge_findings(search, &search->causes);
    bool in_advice = search->proves && judge_findings(search, &search->advice);

    return in_causes || in_advice;
}
