/* A header that isn't needed, or an umbrella where a narrow one would do. */
#include "nvcc/traits.h"
#include "search/fix.h"
#include "search/slimming_edits.h"
#include "search/strategy.h"

#include <string.h>

enum { MOST_NAMED = 3, MOST_LINES = 8 };

/* Planning takes a while on a large unit, so each round's slimming is kept from pass to pass. */
struct plan {
    struct header_costs costs;
    struct lessons lessons;
    struct slimming rounds[MOST_INCLUDE_ROUNDS];
    size_t count;
};

static void plan_round(struct plan *plan)
{
    struct slimming *plain = &plan->rounds[plan->count++], guarded;

    slimming_plan(plain, &plan->costs, &plan->lessons, ALL_CODE);
    slimming_plan(&guarded, &plan->costs, &plan->lessons, USED_CODE);
    bool prefers_plain = plain->share >= UNGUARDED_SHARE * guarded.share;
    slimming_fini(prefers_plain ? &guarded : plain);
    if (!prefers_plain)
        *plain = guarded;
}

static void *make_plan(struct search *search)
{
    struct plan *plan = xcalloc(1, sizeof(*plan));

    slimming_init_costs(&plan->costs, search);
    plan_round(plan);
    return plan;
}

static void free_plan(void *data)
{
    struct plan *plan = data;

    for (size_t i = 0; i < plan->count; i++)
        slimming_fini(&plan->rounds[i]);
    usage_free_needs(&plan->lessons.needs);
    free(plan->lessons.needy.at);
    free(plan->lessons.kept.at);
    slimming_fini_costs(&plan->costs);
    free(plan);
}

static bool has_error_in(const char *messages, const struct node *node)
{
    struct place place = node_place(node->source, node->first, node->last);

    for (const char *at = messages; (at = strstr(at, node->source->path));) {
        char *rest;
        long line = strtol((at += strlen(node->source->path)) + 1, &rest, 10);

        if (line >= place.first && line <= place.last && memmem(rest, strcspn(rest, "\n"), "error", 5))
            return true;
    }
    return false;
}

static bool is_same_change(const struct slimming *a, const struct slimming *b)
{
    return a->removed.count == b->removed.count && a->dropped.count == b->dropped.count &&
           a->added.count == b->added.count && a->guarded.count == b->guarded.count;
}

/* From the errors, what was missing; or when they don't say, that the lightest of the lines must stay. */
static void learn(struct plan *plan, const char *messages)
{
    const struct slimming *failed = &plan->rounds[plan->count - 1];
    const struct unit_include *lightest = failed->dropped.count ? failed->dropped.at[0] : NULL;
    size_t needy = plan->lessons.needy.count;

    VEC_EACH (node, &plan->costs.usage.unused)
        if (failed->guarded.count && has_error_in(messages, *node))
            VEC_PUSH(&plan->lessons.needy, *node);
    if (plan->lessons.needy.count == needy)
        usage_add_missing(&plan->costs.usage, messages, &plan->lessons.needs);
    plan_round(plan);
    if (!is_same_change(failed, &plan->rounds[plan->count - 1]))
        return;
    VEC_EACH (line, &failed->removed)
        if (!failed->dropped.count && (!lightest || slimming_share_of(&plan->costs, (*line)->to, NULL) <
                                                        slimming_share_of(&plan->costs, lightest->to, NULL)))
            lightest = *line;
    VEC_PUSH(&plan->lessons.kept, lightest);
    slimming_fini(&plan->rounds[--plan->count]);
    plan_round(plan);
}

static struct variant variant_of(const struct plan *plan, const struct slimming *slimming)
{
    struct variant variant = {0};

    slimming_edit(slimming, &plan->costs, &variant.edits);
    return variant;
}

static void add_name(struct text *list, size_t index, size_t count, const char *name)
{
    if (index < MOST_NAMED)
        text_printf(list, "%s%s", !index ? "" : index + 1 == count ? " and " : ", ", name);
    else if (index == MOST_NAMED)
        text_printf(list, " and %zu more", count - index);
}

static void explain_cure(const struct plan *plan, const struct slimming *slimming, struct finding *finding)
{
    const struct unit *unit = plan->costs.unit;
    AUTO_TEXT struct text added = {0}, guarded = {0};
    bool edits_header = false;

    for (size_t i = 0; i < slimming->added.count; i++)
        add_name(&added, i, slimming->added.count, slimming->added.at[i]);
    for (size_t i = 0; i < slimming->guarded.count; i++) {
        const struct node *node = slimming->guarded.at[i];
        int token = usage_first_name(node) == NO_TOKEN ? node->first : usage_first_name(node);
        AUTO_FREE char *name = tokens_text(node->source, token, token);

        add_name(&guarded, i, slimming->guarded.count, name);
    }
    finding_say(finding,
                added.length ? "All that this compile uses of that is in %s." : "This compile uses none of that.%s",
                text_string(&added));
    VEC_EACH (line, &slimming->dropped) {
        finding_say(finding, "It comes in through %s, of which the source uses nothing.", (*line)->spelling);
        edits_header |= (*line)->from != 0;
    }
    VEC_EACH (line, &slimming->removed)
        edits_header |= (*line)->from != 0 && !slimming_drops(slimming, unit, (*line)->from);
    if (guarded.length) {
        AUTO_FREE char *macro = slimming_guard_name(slimming);

        finding_say(
            finding,
            "It is there for %s, which this source never uses. Move that to a header of its own; or, as the "
            "patch does, let the source opt out with %s, which leaves every other file as it is.",
            guarded.data, macro);
    } else if (edits_header) {
        finding_say(finding,
                    "Another file that counts on getting it from this header will have to include it itself.");
    }
}

static void conclude(struct trial *trial, const struct plan *plan, const struct slimming *slimming,
                     const struct measurement *after, size_t dropped_kernels)
{
    const struct search *search = trial->search;
    const struct unit *unit = plan->costs.unit;
    struct finding *finding = trial_add(trial, "include", 0);
    AUTO_TEXT struct text names = {0};
    AUTO_STRINGS struct strings spellings = {0};
    include_list named = {0};
    double most = 0;

    VEC_EACH (line, &slimming->removed)
        most = slimming_share_of(&plan->costs, (*line)->to, slimming->left) > most
                   ? slimming_share_of(&plan->costs, (*line)->to, slimming->left)
                   : most;
    VEC_EACH (line, &slimming->removed)
        if (slimming_share_of(&plan->costs, (*line)->to, slimming->left) >= CAUSE_SHARE * most &&
            named.count < MOST_LINES)
            VEC_PUSH(&named, *line);
    /* A header of the user's that gathers many, or makes kernels of its own, is itself the place. */
    for (size_t i = 0, is_umbrella = !named.count || named.count > MOST_PLACES || dropped_kernels;
         is_umbrella && i < slimming->dropped.count; i++) {
        named.count *= i > 0;
        VEC_PUSH(&named, slimming->dropped.at[i]);
    }
    VEC_EACH (line, &named) {
        VEC_PUSH(&finding->places, unit_place(unit, *line));
        if (!strings_contain(&spellings, (*line)->spelling))
            strings_add(&spellings, (*line)->spelling);
    }
    for (size_t i = 0; i < spellings.count; i++)
        add_name(&names, i, spellings.count, spellings.at[i]);
    for (const struct unit_include *line = named.count ? named.at[0] : NULL;
         line && (line = unit_own_include(unit, line->from));)
        finding_add_link(finding, unit_place(unit, line), xformat("includes %s", line->spelling));
    double figure = search->whole.before - symptom_cost(&search->symptom, after, NULL);
    finding_say(
        finding, "%s bring%s in headers that cost about %s, since each of the compile's programs parses them.",
        text_string(&names), spellings.count == 1 ? "s" : "",
        search->symptom.metric == METRIC_TIME ? units_duration(figure).text : units_size((int64_t)figure).text);
    if (named.count > 1)
        finding_say(finding, "They overlap, so all of these lines must go.");
    if (dropped_kernels > 0)
        finding_say(finding, "That counts %zu kernel%s of the library's, which nothing in this source launches.",
                    dropped_kernels, plural((long long)dropped_kernels));
    explain_cure(plan, slimming, finding);
    struct fix *fix = fix_propose(trial, finding, variant_of(plan, slimming), NULL);
    if (search->baseline->result == RESULT_OK && !measurement_same_code(search->baseline, &fix->probe->measured))
        fix->warning = "Every kernel keeps its size and registers, but some bytes differ, as they do when the line "
                       "of an assert moves. Run your tests.";
    free(named.at);
}

/* A library's kernels that only a function which the source never calls would launch. */
static size_t count_unused_kernels(const struct search *search, const struct usage *usage)
{
    size_t count = 0;

    VEC_EACH (row, &search->profile.rows.all) {
        struct place root = row_root(*row);
        const struct node *node =
            (*row)->kind == ROW_KERNELS && (*row)->is_library ? node_on_line(root.source, root.first) : NULL;

        VEC_EACH (unused, &usage->unused)
            count += node && *unused == node_outermost(node) ? (*row)->count : 0;
    }
    return count;
}

/* A header may only declare what another defines, and then a kernel is missing though all compiles. */
static bool keeps_the_code(const struct search *search, const struct plan *plan, const struct measurement *after)
{
    size_t unasked =
        profile_total(&search->profile, ROW_OTHER).count + count_unused_kernels(search, &plan->costs.usage);

    return search->baseline->result != RESULT_OK ||
           (measurement_same_sizes(search->baseline, after) &&
            after->kernels.count + unasked * (size_t)traits_architectures(search->subject.command) >=
                search->baseline->kernels.count);
}

static void run(struct trial *trial, void *data)
{
    struct plan *plan = data;

    for (size_t round = 0; round < plan->count && plan->rounds[round].share >= ADVICE_SHARE; round++) {
        const struct slimming *slimming = &plan->rounds[round];
        const struct measurement *after = trial_result(trial, trial_try_whole(trial, variant_of(plan, slimming)));

        if (after->result == RESULT_OK && keeps_the_code(trial->search, plan, after))
            conclude(trial, plan, slimming, after, count_unused_kernels(trial->search, &plan->costs.usage));
        if (after->result != RESULT_FAILED)
            return;
        if (round + 1 == plan->count && plan->count < MOST_INCLUDE_ROUNDS)
            learn(plan, after->messages);
    }
}

/* The libraries' headers, and what the user's own headers instantiate of them. */
static double gain(const struct search *search)
{
    double share = 0;

    VEC_EACH (row, &search->profile.rows.all)
        if ((*row)->is_library &&
            ((*row)->kind == ROW_INCLUDE || row_root(*row).source != search->subject.main_source))
            share += search_share(search, *row);
    return share;
}

const struct strategy strategy_includes = {
    "trying fewer headers", COST_HEADERS, 0, gain, make_plan, free_plan, .run = run};
