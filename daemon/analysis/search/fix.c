#include "search/fix.h"

#include "search/flags.h"
#include "search/origin.h"
#include "search/sink.h"

#include <math.h>
#include <string.h>

struct fix *fix_propose(struct trial *trial, struct finding *finding, struct variant variant, const char *warning)
{
    VEC_PUSH(&finding->fixes, (struct fix){.probe = trial_try_whole(trial, variant), .warning = warning});
    return &finding->fixes.at[finding->fixes.count - 1];
}

static bool keeps_behaviour(const struct finding *finding)
{
    bool keeps = true;

    VEC_EACH (site, &finding->sites)
        keeps &= site->is_fix;
    return keeps;
}

static void propose_sites(struct trial *trial, struct finding *finding)
{
    struct variant variant = {.flags = sites_flags(finding->sites.at, finding->sites.count)};

    sites_edit(&trial->search->subject.program, finding->sites.at, finding->sites.count, &variant.edits);
    fix_propose(trial, finding, variant, NULL);
}

/* Returns whether any site has such a form. */
static bool set_mildness(struct finding *finding, enum mildness mildness)
{
    bool is_milder = false;

    VEC_EACH (site, &finding->sites)
        is_milder |= site->kind->soften && site->kind->soften(site, mildness);
    return is_milder;
}

static struct probe *try_mildness(struct trial *trial, struct finding *finding, enum mildness mildness,
                                  double threshold)
{
    return set_mildness(finding, mildness) || mildness == MILDNESS_NONE
               ? trial_try(trial, finding->sites.at, finding->sites.count, threshold)
               : NULL;
}

/* A milder edit keeps more of the kernel's speed.
 * With a GPU to choose, every form that works is a fix of its own. */
static void propose_mildest(struct trial *trial, struct finding *finding)
{
    const struct search *search = trial->search;
    double cured = trial_cost(trial, finding->cure), threshold = (search_near(search, cured) + cured) / 2;
    struct probe *probes[MILDNESS_MOST + 1] = {0};
    enum mildness chosen = MILDNESS_NONE;

    for (enum mildness form = MILDNESS_MORE; form > MILDNESS_NONE; form--)
        probes[form] = try_mildness(trial, finding, form, threshold);
    for (enum mildness form = MILDNESS_MORE; form > MILDNESS_NONE; form--) {
        if (probes[form] && chosen)
            trial_drop(trial, probes[form]);
        else if (probes[form] && trial_is_cured(trial, probes[form], threshold) &&
                 fix_harm(search, &probes[form]->measured, search->narrow.arch) <=
                     fix_harm(search, &finding->cure->measured, search->narrow.arch) + HARMLESS_BYTES)
            chosen = form;
    }
    set_mildness(finding, chosen);
    propose_sites(trial, finding);
    for (int form = MILDNESS_MOST; search->keeps_outputs && form >= 0; form--)
        probes[form] = form == (int)chosen ? NULL : try_mildness(trial, finding, form, search_works(search));
    for (int form = MILDNESS_MOST; search->keeps_outputs && form >= 0; form--) {
        set_mildness(finding, form);
        if (probes[form] && trial_is_cured(trial, probes[form], search_works(search)))
            propose_sites(trial, finding);
    }
    set_mildness(finding, chosen);
}

struct local_memory {
    double spills, stack_bytes, most_stack_bytes;
};

static struct local_memory local_memory_of(const struct measurement *compile, const char *arch)
{
    struct local_memory used = {0};

    VEC_EACH (kernel, &compile->kernels) {
        if (measurement_is_for(kernel, arch)) {
            used.spills += fmax(0, (double)kernel->spill_count);
            used.stack_bytes += fmax(0, (double)kernel->stack_bytes);
            used.most_stack_bytes = fmax(used.most_stack_bytes, (double)kernel->stack_bytes);
        }
    }
    return used;
}

double fix_harm(const struct search *search, const struct measurement *after, const char *arch)
{
    double added =
        symptom_figure(METRIC_SPILLS, after, arch) - symptom_figure(METRIC_SPILLS, search->narrow.compile, arch);

    return fmax(0, added);
}

/* Empty when it adds neither spills nor stack. */
static void say_harm(const struct search *search, const struct fix *fix, struct text *warning)
{
    struct local_memory before = local_memory_of(search->baseline, NULL),
                        after = local_memory_of(&fix->probe->measured, NULL);
    bool is_known = search->baseline->result == RESULT_OK;

    if (after.spills > before.spills && is_known)
        text_printf(warning, "It takes the spill instructions from %.0f to %.0f. ", before.spills, after.spills);
    else if (after.spills > before.spills)
        text_printf(warning, "The kernels then have %.0f spill instructions. ", after.spills);
    if (after.stack_bytes > before.stack_bytes && is_known)
        text_printf(warning, "It takes the kernels' stacks from %s to %s in all, and the largest to %s. ",
                    units_size((int64_t)before.stack_bytes).text, units_size((int64_t)after.stack_bytes).text,
                    units_size((int64_t)after.most_stack_bytes).text);
    else if (after.stack_bytes > before.stack_bytes)
        text_printf(warning, "A kernel then has %s of stack. ", units_size((int64_t)after.most_stack_bytes).text);
    if (warning->length)
        text_puts(warning, "Local memory is slow, so time it with --verify. ");
}

char *fix_warning(const struct search *search, const struct finding *finding, const struct fix *fix)
{
    struct text warning = {0};

    if (fix->risk == RISK_EDIT)
        say_harm(search, fix, &warning);
    if (fix->warning)
        text_printf(&warning, "%s ", fix->warning);
    if (fix->risk == RISK_FLAGS && command_library(search->subject.command))
        text_puts(&warning, "It goes among the options that the program passes. ");
    if (fix->risk == RISK_FLAGS && search->evidence.python_map.ptx)
        text_printf(&warning, "To give Triton's ptxas this flag, set %s. ",
                    equals(fix->probe->variant.flags, "-O0") ? "DISABLE_PTXAS_OPT=1"
                                                             : "PTXAS_OPTIONS=-O1 (from 3.6 on)");
    for (size_t i = 0; i < finding->sites.count && fix->risk != RISK_FLAGS; i++) {
        const struct site *site = &finding->sites.at[i];
        AUTO_FREE char *own = site->kind->warn ? site->kind->warn(site, &search->baseline->kernels,
                                                                  &fix->probe->measured.kernels, finding->kernel)
                                               : NULL;

        if (own && !strstr(text_string(&warning), own))
            text_printf(&warning, "%s ", own);
    }
    if (warning.length)
        warning.data[warning.length - 1] = '\0';
    return warning.data;
}

/* Against a baseline that was stopped, the narrow probe has shown all that can be shown. */
static void judge(struct trial *trial, const struct finding *finding, struct fix *fix)
{
    const struct search *search = trial->search;
    const struct measurement *after = trial_result(trial, fix->probe);
    AUTO_TEXT struct text harm = {0};
    double saving = search_saving(&search->whole, symptom_cost(&search->symptom, after, NULL));
    double credit = finding->cure && fix->risk != RISK_FLAGS ? trial_credit(trial, finding->cure) : 1;

    if (credit < 1)
        saving = fmin(saving, credit * search_code_share(search));
    fix->saving = after->result != RESULT_OK         ? 0
                  : search->stopped && finding->cure ? fmax(saving, finding->saving)
                                                     : saving;
    say_harm(search, fix, &harm);
    if (fix->risk != RISK_FLAGS)
        fix->risk = search->baseline->result == RESULT_OK &&
                            recipe_narrow_depth(&search->subject.recipe) == DEPTH_CUBIN &&
                            measurement_same_code(search->baseline, after)
                        ? RISK_SAME_CODE
                    : harm.length ? RISK_EDIT
                                  : RISK_HARMLESS_EDIT;
}

static void judge_all(struct trial *trial, struct finding *finding)
{
    /* An edit that keeps behaviour is itself the finding, so the whole command has the last word on it. */
    bool is_the_edit = finding->sites.count ? keeps_behaviour(finding) : finding->saving == 0;
    bool is_judged = false;
    double most = 0;
    size_t kept = 0;

    VEC_EACH (fix, &finding->fixes) {
        judge(trial, finding, fix);
        is_judged |= probe_compiled(fix->probe);
        most = fmax(most, fix->saving);
        if (fix->saving >= ADVICE_SHARE)
            finding->fixes.at[kept++] = *fix;
    }
    finding->fixes.count = kept;
    if (is_the_edit && is_judged && symptom_is_cost(&trial->search->symptom))
        finding->saving = most;
    else
        finding->saving = fmax(finding->saving, most);
}

void fix_complete(struct trial *trial)
{
    struct search *search = trial->search;
    struct probe *without_sink = NULL;

    VEC_EACH (finding, &trial->findings) {
        if (!finding->sites.count)
            continue;
        origin_describe(search, finding);
        if (finding->cure && keeps_behaviour(finding))
            propose_mildest(trial, finding);
        else if (finding->cure && symptom_is_cost(&search->symptom) && finding_is_cause(finding) &&
                 !finding->fixes.count)
            flags_propose(trial, finding);
    }
    if (trial->findings.count)
        without_sink = sink_try(trial, trial->findings.at);
    VEC_EACH (finding, &trial->findings)
        judge_all(trial, finding);
    if (without_sink && !trial_is_cured(trial, without_sink, search_cures(search)))
        trial->findings.at->sink = NULL;
}
