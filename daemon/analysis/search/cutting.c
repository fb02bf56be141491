#include "search/cutting.h"

#include <math.h>
#include <string.h>

#define STOP_MARK "ptxwatch_front_end_only"
enum { MOST_CUTS = 8, LEAST_HEADER_NODES = 5 };

/* An error at the very end stops the compiler after it has parsed and instantiated everything. */
struct probe *cutting_try(struct cutter *cutter, struct node *const *nodes, size_t count, double threshold)
{
    const struct source *source = cutter->trial->search->subject.main_source;
    struct variant variant = {0};

    edits_copy(&variant.edits, &cutter->erased);
    for (size_t i = 0; i < count; i++)
        edits_erase(&variant.edits, nodes[i]->source, nodes[i]->first, nodes[i]->last);
    if (cutter->extent == FRONT_END_ONLY)
        edits_add(&variant.edits, source, (uint32_t)source->length, 0,
                  xstrdup("\n\nstatic_assert(false, \"" STOP_MARK "\");\n"));
    edits_settle(&variant.edits);
    return trial_try_variant(cutter->trial, variant, threshold);
}

double cutting_cost(struct cutter *cutter, const struct probe *probe)
{
    const struct measurement *compile = trial_result(cutter->trial, probe);
    bool only_our_error = compile->result == RESULT_FAILED && strstr(compile->messages, STOP_MARK) &&
                          strstr(compile->messages, "\n1 error detected");

    return only_our_error ? symptom_figure(cutter->trial->search->symptom.metric, compile, NULL)
                          : trial_cost(cutter->trial, probe);
}

static double share_of(const struct cutter *cutter, double share)
{
    return cutter->low_cost + share * (cutter->high_cost - cutter->low_cost);
}

/* Cuts to try before any other; 0 is none. A cut at N keeps the first N nodes. */
struct hint {
    size_t cuts[2];
};

static size_t choose_cuts(const struct cutter *cutter, size_t low, size_t high, struct hint *hint, size_t *cuts)
{
    size_t slots = (size_t)cutter->trial->search->subject.prober->slot_count, count = 0;

    for (size_t i = 0; i < COUNT(hint->cuts); i++)
        if (hint->cuts[i] > low && hint->cuts[i] < high)
            cuts[count++] = hint->cuts[i];
    *hint = (struct hint){0};
    if (count)
        return count;
    count = slots < MOST_CUTS ? slots : MOST_CUTS;
    count = count < high - low - 1 ? count : high - low - 1;
    for (size_t i = 0; i < count; i++)
        cuts[i] = low + (high - low) * (i + 1) / (count + 1);
    return count;
}

/* The index of the node with which the cost jumps, or -1 if it rises evenly. */
static long find_jump(struct cutter *cutter, const node_list *nodes, struct hint hint)
{
    size_t low = 0, high = nodes->count;
    double low_cost = cutter->low_cost, high_cost = cutter->high_cost, jump = JUMP_SHARE * (high_cost - low_cost);

    while (high - low > 1) {
        size_t cuts[MOST_CUTS], count = choose_cuts(cutter, low, high, &hint, cuts), known = 0;
        struct probe *probes[MOST_CUTS];

        for (size_t i = 0; i < count; i++)
            probes[i] =
                cutting_try(cutter, nodes->at + cuts[i], nodes->count - cuts[i], share_of(cutter, CUT_CAP_SHARE));
        for (size_t i = 0, end = high; i < count; i++) {
            double cost = high == end ? cutting_cost(cutter, probes[i]) : NAN;

            if (high != end)
                trial_drop(cutter->trial, probes[i]);
            known += !isnan(cost);
            if (cost - low_cost >= jump) {
                high = cuts[i];
                high_cost = fmin(cost, high_cost);
            } else if (!isnan(cost)) {
                low = cuts[i];
                low_cost = cost;
            }
        }
        if (!known || cutter->trial->waiting || (cutter->is_for_suspect && high - low > 1) ||
            low_cost > share_of(cutter, JUMP_SHARE) || high_cost - low_cost < jump)
            return -1;
    }
    for (size_t i = high; i < nodes->count; i++)
        edits_erase(&cutter->erased, nodes->at[i]->source, nodes->at[i]->first, nodes->at[i]->last);
    return nodes->count ? (long)low : -1;
}

static struct hint hint_of(const struct cutter *cutter, const node_list *nodes)
{
    for (size_t i = 0; cutter->suspect && i < nodes->count; i++)
        if (node_contains(nodes->at[i], cutter->suspect))
            return (struct hint){{i, i + 1}};
    return (struct hint){0};
}

static bool is_cheap_without(struct cutter *cutter, struct node *const *nodes, size_t count)
{
    double threshold = share_of(cutter, JUMP_SHARE);

    return cutting_cost(cutter, cutting_try(cutter, nodes, count, threshold)) <= threshold;
}

static uint32_t order_of(const struct node *node)
{
    return node->source->line_order ? node->source->line_order[token_at(node->source, node->first)->line] : 0;
}

static int by_unit_order(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;

    if (a->source == b->source)
        return a->first - b->first;
    return (order_of(a) > order_of(b)) - (order_of(a) < order_of(b));
}

struct node *cutting_find_declaration(struct cutter *cutter)
{
    const struct subject *subject = &cutter->trial->search->subject;
    node_list nodes = {0};
    size_t headers = 0;

    /* Without the preprocessor's order, only the main file is cut. */
    VEC_EACH (node, &subject->program.nodes)
        if (!(*node)->parent && (*node)->kind != NODE_MACRO && !(*node)->source->is_library &&
            ((*node)->source == subject->main_source || (order_of(*node) && subject->main_source->line_order)))
            VEC_PUSH(&nodes, *node);
    VEC_SORT(&nodes, by_unit_order);
    while (headers < nodes.count && nodes.at[headers]->source != subject->main_source)
        headers++;
    struct hint hint = hint_of(cutter, &nodes);
    if (!hint.cuts[1] && headers >= LEAST_HEADER_NODES)
        hint = (struct hint){{headers, (headers + nodes.count + 1) / 2}};
    long jump = find_jump(cutter, &nodes, hint);
    struct node *declaration = jump < 0 || !nodes.at ? NULL : nodes.at[jump];

    /* The first node's cost includes that of all the headers that aren't the user's. */
    if (jump == 0 && !is_cheap_without(cutter, nodes.at, 1))
        declaration = NULL;
    free(nodes.at);
    return declaration;
}

static void add_leaves(struct node *node, node_list *leaves)
{
    bool is_label = token_is(node->source, node->first, "case default");

    if (node->kind == NODE_CLASS) {
        NODE_EACH_CHILD (member, node)
            if (member->kind != NODE_DECLARATION)
                add_leaves(member, leaves);
        return;
    }
    /* The lone body of an if or a loop can't be erased, so it stands or falls with its owner. */
    if (node->kind == NODE_STATEMENT ||
        (node->kind != NODE_BLOCK && node->child && node->child->kind != NODE_BLOCK)) {
        if (!is_label)
            VEC_PUSH(leaves, node);
        return;
    }
    NODE_EACH_CHILD (child, node)
        if (child->kind == NODE_BLOCK || node->kind == NODE_BLOCK)
            add_leaves(child, leaves);
}

struct node *cutting_find_statement(struct cutter *cutter, struct node *definition)
{
    node_list leaves = {0};
    struct node *statement = NULL;

    add_leaves(definition, &leaves);
    if (leaves.count && is_cheap_without(cutter, leaves.at, leaves.count)) {
        long jump = find_jump(cutter, &leaves, hint_of(cutter, &leaves));

        statement = jump < 0 ? NULL : leaves.at[jump];
    }
    free(leaves.at);
    return statement;
}
