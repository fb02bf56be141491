#include "search/sink.h"

#include "search/origin.h"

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

json_t *sink_find(struct search *search, const struct node *kernel)
{
    const struct finding *finding = &search->findings.at[0];
    bool is_ptx = finding->sites.count && finding->sites.at->node->source->is_ptx;
    const struct node *store = is_ptx   ? last_ptx_store(finding->sites.at)
                               : kernel ? last_store(kernel, kernel)
                                        : NULL;
    struct variant variant = {.depth = search->depth};

    if (!store || !finding->cure || search->symptom.metric == METRIC_ERROR)
        return json_null();
    VEC_EACH (site, &finding->sites)
        if (site->node->source == store->source && site->first <= store->last && store->first <= site->last)
            return json_null();
    edits_replace(&variant.edits, store->source, store->first, store->last, is_ptx ? "" : ";");
    if (!search_is_cured(search, search_try_variant(search, variant, search_cures(search)), search_cures(search)))
        return json_null();
    json_t *sink = origin_place(search, store->source, store->first, store->last);
    json_object_set_new(
        sink, "explanation",
        json_sprintf("Removing line %d looks like a cure only because it makes the kernel dead code.",
                     token_at(store->source, store->first)->line));
    return sink;
}
