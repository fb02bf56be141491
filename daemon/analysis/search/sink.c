#include "search/sink.h"

#include "source/program.h"

static bool stores_through_parameter(const struct node *kernel, const struct node *statement)
{
    const struct source *source = kernel->source;
    int assignment = tokens_find(source, statement->first, statement->last, "= += -= *= |= ^=");
    int target = statement->first + token_is(source, statement->first, "*");

    if (starts_with(token_text(source, statement->first), "atomic"))
        return true;
    for (int at = kernel->open; assignment != NO_TOKEN && at < token_after(source, kernel->open); at++)
        if (token_is_word(source, at) && tokens_equal(source, at, source, target) &&
            (target > statement->first || token_is(source, target + 1, "[ -> .")))
            return true;
    return false;
}

static const struct node *last_store(const struct node *kernel, const struct node *node)
{
    const struct node *last = node->kind == NODE_STATEMENT && stores_through_parameter(kernel, node) ? node : NULL;

    NODE_EACH_CHILD (child, node) {
        const struct node *inner = last_store(kernel, child);

        last = inner ? inner : last;
    }
    return last;
}

static const struct node *last_ptx_store(const struct site *site)
{
    const struct node *last = NULL;

    for (const struct node *node = site->last_node->next; node; node = node->next)
        if (starts_with(token_text(node->source, node->first), "st.global"))
            last = node;
    return last;
}

struct probe *sink_try(struct trial *trial, struct finding *finding)
{
    const struct search *search = trial->search;
    bool is_ptx = finding->sites.count && finding->sites.at->node->source->is_ptx;
    const struct node *kernel =
        finding->kernel ? program_find_kernel(&search->subject.program, finding->kernel) : NULL;
    const struct node *store = is_ptx   ? last_ptx_store(finding->sites.at)
                               : kernel ? last_store(kernel, kernel)
                                        : NULL;
    struct variant variant = {0};

    /* With many kernels, nobody takes one store for the cause. */
    if (!store || !finding->cure || !finding_is_cause(finding) || search->symptom.metric == METRIC_ERROR ||
        search_is_spread(search))
        return NULL;
    VEC_EACH (site, &finding->sites)
        if (site->node->source == store->source && site->first <= store->last && store->first <= site->last)
            return NULL;
    finding->sink = store;
    edits_replace(&variant.edits, store->source, store->first, store->last, is_ptx ? "" : ";");
    return trial_try_variant(trial, variant, search_cures(search));
}
