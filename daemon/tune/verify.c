#include "tune/verify.h"

#include "nvcc/demangle.h"
#include "protocol/rpc.h"
#include "tune/tester.h"

#include <math.h>

#define PATIENT_CPU_S 90.0
#define SLOWER_RATIO 1.03

/* In ranking, the whole of the original's compile time weighs as much as this share of its kernel's time. */
#define COMPILE_WEIGHT 0.25

static json_t *verification_of(struct search *search, struct tester *tester, const struct probe *fix)
{
    struct error err = tester->trouble;
    json_auto_t *run = tester->reference ? tester_run(tester, fix, NULL, &err) : NULL;

    if (!run) {
        bool broke = tester->reference && err.code == RPC_KERNEL_FAILED;

        return json_pack("{s:s,s:o}", "status", broke ? "wrong" : "unverified", "reason",
                         json_of_string(err.message));
    }
    json_t *verification = json_copy(json_object_get(run, "check"));
    double ratio = json_get_number(run, "median_us") / fmax(1e-9, json_get_number(tester->reference, "median_us"));
    double compile_share = fix->measured.cpu_s / fmax(1e-9, search->baseline->cpu_s);
    bool is_original = !tester->reference_flags; /* The speed of a barely optimised build says nothing. */

    json_copy_keys(verification, run, "median_us spread occupancy device");
    json_object_update_new(
        verification,
        json_pack("{s:s?,s:O?,s:o,s:b,s:f}", "reference_flags", tester->reference_flags, "original_median_us",
                  is_original ? json_object_get(tester->reference, "median_us") : NULL, "time_ratio",
                  json_of_seconds(is_original ? ratio : -1), "slower", is_original && ratio > SLOWER_RATIO, "score",
                  ratio + COMPILE_WEIGHT * compile_share * (is_original ? 1 : ratio)));
    return verification;
}

/* Lower is better. Fixes that couldn't be checked keep their order,
 * after the verified ones and before the wrong. */
static double rank_of(const struct fix *fix)
{
    const json_t *verification = fix ? fix->verification : NULL;
    const char *status = json_get_string(verification, "status");

    return equals(status, "verified") ? fmin(json_get_number(verification, "score"), 1e6)
           : equals(status, "wrong")  ? 3e6
                                      : 2e6;
}

static double finding_rank(const struct finding *finding)
{
    return rank_of(finding->fixes.count ? finding->fixes.at : NULL);
}

/* Insertion sorts: the lists are tiny, and ties must keep the mildest first. */
static void rank(struct search *search)
{
    VEC_EACH (finding, &search->causes) {
        VEC_EACH (next, &finding->fixes) {
            for (struct fix *fix = next; fix > finding->fixes.at && rank_of(fix) < rank_of(fix - 1); fix--) {
                struct fix moved = fix[-1];

                fix[-1] = fix[0];
                fix[0] = moved;
            }
        }
    }
    for (size_t i = 1; i < search->causes.count; i++) {
        if (finding_rank(&search->causes.at[i]) < finding_rank(&search->causes.at[0]) &&
            search->causes.at[i].fixes.count) {
            struct finding moved = search->causes.at[0];

            search->causes.at[0] = search->causes.at[i];
            search->causes.at[i] = moved;
        }
    }
}

/* The search may have stopped the original sooner than the user's limits would,
 * and its time is half of the answer. */
static struct probe *submit_original(struct search *search)
{
    struct subject *subject = &search->subject;
    enum result result = search->baseline->result;
    double spent_s = search->baseline->cpu_s, cpu_s = 10 + 2 * spent_s;

    if (result != RESULT_OK)
        cpu_s = fmin(fmin(PATIENT_CPU_S, subject->question->budget_s / 4),
                     limits_time_s(&subject->question->job->limits));
    if ((result != RESULT_OK && result != RESULT_OVER_TIME) || cpu_s < 1.5 * spent_s)
        return NULL;
    subject->prober.activity = "compiling the original";
    return prober_ask(&subject->prober, (struct variant){DEPTH_WHOLE, .wants_output = true},
                      subject_limits(subject, cpu_s));
}

/* A source that fails to compile has no original to run, and its fix is left unverified. */
json_t *verify_fixes(struct search *search)
{
    struct tester tester;
    struct error err;
    bool has_fix = false;

    VEC_EACH (finding, &search->causes)
        has_fix |= finding->fixes.count > 0;
    tester_init(&tester, &search->subject, search->subject.question->launch, &err);
    if (!json_object_get(tester.launch, "kernel") && search->causes.at->kernel) {
        AUTO_FREE char *name = demangle(search->causes.at->kernel);

        json_object_set_new(tester.launch, "kernel", json_of_string(name));
    }
    if (has_fix)
        tester_set_reference(&tester, submit_original(search));
    VEC_EACH (finding, &search->causes)
        VEC_EACH (fix, &finding->fixes)
            fix->verification = verification_of(search, &tester, fix->probe);
    rank(search);
    json_t *run = tester.reference_flags ? NULL : json_incref(tester.reference);
    tester_fini(&tester);
    return run;
}

int verify_check_launch(const json_t *launch, struct error *err)
{
    struct launch parsed;
    int rc = launch_parse(&parsed, launch, err);

    launch_fini(&parsed);
    return rc;
}
