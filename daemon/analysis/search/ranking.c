#include "search/ranking.h"

#include "search/thresholds.h"

#include <math.h>

static double best_saving(const struct finding *finding)
{
    return finding->fixes.count ? finding->fixes.at->saving : finding->saving;
}

/* Lower is better. Of those that save about as much as any, the safest comes first. */
static int rank_of(const struct finding *finding, double most_saved)
{
    enum { RISKS = RISK_FLAGS + 1 };
    int risk = finding->fixes.count ? (int)finding->fixes.at->risk : RISK_FLAGS;
    bool is_minor = best_saving(finding) < RIVAL_SHARE * most_saved;

    if (finding->precedence == PRECEDENCE_HIGH)
        return risk - RISKS;
    return (2 * is_minor + (finding->precedence == PRECEDENCE_LOW)) * RISKS + risk;
}

/* An insertion sort, since ties must keep the strategies' order. */
static void sort(finding_list *findings)
{
    double most_saved = 0;

    VEC_EACH (finding, findings)
        most_saved = fmax(most_saved, finding->precedence == PRECEDENCE_USUAL ? best_saving(finding) : 0);
    VEC_EACH (next, findings) {
        for (struct finding *at = next; at > findings->at && rank_of(at, most_saved) < rank_of(at - 1, most_saved);
             at--) {
            struct finding moved = at[-1];

            at[-1] = at[0];
            at[0] = moved;
        }
    }
}

/* A change that helps and doesn't cure is advice, and no fix of the cause. */
static void move_mere_helps(struct finding *cause, finding_list *advice)
{
    struct finding helped = finding_copy(cause);
    size_t kept = 0;

    VEC_EACH (fix, &cause->fixes) {
        if (fix->saving >= CAUSE_SHARE)
            cause->fixes.at[kept++] = *fix;
        else
            VEC_PUSH(&helped.fixes, *fix);
    }
    cause->fixes.count = kept;
    if (helped.fixes.count && !kept)
        VEC_PUSH(advice, helped);
    else
        finding_fini(&helped);
}

void ranking_divide(finding_list *findings, finding_list *causes, finding_list *advice)
{
    VEC_EACH (finding, findings) {
        if (finding_is_cause(finding)) {
            move_mere_helps(finding, advice);
            VEC_PUSH(causes, *finding);
        } else if (finding->saving >= ADVICE_SHARE) {
            finding->precedence = finding->is_only_advice ? PRECEDENCE_LOW : PRECEDENCE_USUAL;
            VEC_PUSH(advice, *finding);
        } else {
            finding_fini(finding);
        }
    }
    free(findings->at);
    *findings = (finding_list){0};
    sort(causes);
    sort(advice);
}
