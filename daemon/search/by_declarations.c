/*
 * A beginning of a C++ unit always compiles, and costs no more than a longer one. So the declaration that first
 * asks for an expensive instantiation is where the cost jumps, and the same holds for the statements within a
 * function.
 */
#include "search/strategies.h"
#include "search/templates.h"
#include "source/program.h"

#include <math.h>
#include <string.h>

#define STOP_MARK "ptxwatch_front_end_only"
enum { MOST_CUTS = 8, MOST_DESCENTS = 6, SHOWN_LINES = 100 };

/* A cut-off unit is stopped at this share of the excess; a jump must be this large, and start this low. */
#define CAP_SHARE 0.55
#define JUMP_SHARE 0.4
/* Under half of the time is enough for the front end, with this much of it and of the memory. */
#define CLOSE_SHARE 0.33
#define CLOSE_MEMORY_SHARE 0.7

struct cutter {
    struct search *search;
    bool front_end_only;
    edit_list erased; /* what earlier rounds have settled as not needed */
    double low_cost, high_cost;
};

/* An error at the very end stops the compiler after it has parsed and instantiated everything. */
static struct probe *try_without(struct cutter *cutter, struct node *const *nodes, size_t count, double threshold)
{
    struct search *search = cutter->search;
    struct variant variant = {.depth = search->depth};

    edits_copy(&variant.edits, &cutter->erased);
    for (size_t i = 0; i < count; i++)
        edits_erase(&variant.edits, nodes[i]->source, nodes[i]->first, nodes[i]->last);
    if (cutter->front_end_only)
        edits_add(&variant.edits, search->subject.main_source, (uint32_t)search->subject.main_source->length, 0,
                  xstrdup("\n\nstatic_assert(false, \"" STOP_MARK "\");\n"));
    edits_settle(&variant.edits);
    return search_try_variant(search, variant, threshold);
}

static double cost_of(struct cutter *cutter, struct probe *probe)
{
    double cost = search_cost(cutter->search, probe);
    bool only_our_error = probe->state == PROBE_FAILED && strstr(probe->messages, STOP_MARK) &&
                          strstr(probe->messages, "\n1 error detected");

    return only_our_error ? symptom_figure(cutter->search->symptom.metric, probe->record, NULL) : cost;
}

static double share_of(const struct cutter *cutter, double share)
{
    return cutter->low_cost + share * (cutter->high_cost - cutter->low_cost);
}

/* The index of the node with which the cost jumps, or -1 if it rises evenly. `first_cut` is a likely lower bound.
 */
static long find_jump(struct cutter *cutter, const node_list *nodes, size_t first_cut)
{
    size_t slots = (size_t)cutter->search->subject.prober.plan.slots, low = 0, high = nodes->count;
    double low_cost = cutter->low_cost, high_cost = cutter->high_cost, jump = JUMP_SHARE * (high_cost - low_cost);

    while (high - low > 1) { /* A cut at N keeps the first N nodes. */
        size_t count = high - low - 1 < slots ? high - low - 1
                       : slots < MOST_CUTS    ? slots
                                              : MOST_CUTS,
               cuts[MOST_CUTS], known = 0;
        struct probe *probes[MOST_CUTS];
        bool from_hint = first_cut > low + 4 && first_cut + count <= high;

        for (size_t i = 0; i < count; i++) {
            cuts[i] =
                from_hint ? first_cut + (high - first_cut) * i / count : low + (high - low) * (i + 1) / (count + 1);
            probes[i] =
                try_without(cutter, nodes->at + cuts[i], nodes->count - cuts[i], share_of(cutter, CAP_SHARE));
        }
        first_cut = 0;
        for (size_t i = 0, end = high; i < count; i++) {
            double cost = high == end ? cost_of(cutter, probes[i]) : NAN;

            prober_abandon(probes[i]);
            known += !isnan(cost);
            if (cost - low_cost >= jump) {
                high = cuts[i];
                high_cost = fmin(cost, high_cost);
            } else if (!isnan(cost)) {
                low = cuts[i];
                low_cost = cost;
            }
        }
        if (!known || low_cost > share_of(cutter, JUMP_SHARE) || high_cost - low_cost < jump)
            return -1;
    }
    for (size_t i = high; i < nodes->count; i++)
        edits_erase(&cutter->erased, nodes->at[i]->source, nodes->at[i]->first, nodes->at[i]->last);
    return nodes->count ? (long)low : -1;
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

static struct node *find_declaration(struct cutter *cutter)
{
    const struct subject *subject = &cutter->search->subject;
    node_list nodes = {0};
    size_t headers = 0;

    /* Without the preprocessor's order, only the main file is cut. */
    VEC_EACH (node, &subject->program.nodes)
        if (!(*node)->parent && (*node)->kind != NODE_MACRO &&
            ((*node)->source == subject->main_source || (order_of(*node) && subject->main_source->line_order)))
            VEC_PUSH(&nodes, *node);
    VEC_SORT(&nodes, by_unit_order);
    while (headers < nodes.count && nodes.at[headers]->source != subject->main_source)
        headers++;
    long jump = find_jump(cutter, &nodes, headers);
    struct node *declaration = jump < 0 || !nodes.at ? NULL : nodes.at[jump];

    /* The first node's cost includes that of all the headers that aren't the user's. */
    if (jump == 0 && !(cost_of(cutter, try_without(cutter, nodes.at, 1, share_of(cutter, JUMP_SHARE))) <=
                       share_of(cutter, JUMP_SHARE)))
        declaration = NULL;
    free(nodes.at);
    return declaration;
}

static void add_leaves(struct node *node, node_list *leaves)
{
    bool is_label = token_is(node->source, node->first, "case default");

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

/* The statement of the function that asks for the cost, or NULL if its body isn't what does. */
static struct node *find_statement(struct cutter *cutter, struct node *function)
{
    node_list leaves = {0};
    struct node *statement = NULL;

    add_leaves(function, &leaves);
    double threshold = share_of(cutter, JUMP_SHARE);
    if (leaves.count && cost_of(cutter, try_without(cutter, leaves.at, leaves.count, threshold)) <= threshold) {
        long jump = find_jump(cutter, &leaves, 0);

        statement = jump < 0 ? NULL : leaves.at[jump];
    }
    free(leaves.at);
    return statement;
}

/* Follows the cost into function templates, until it reaches recursion or one instantiation among several. */
static struct node *descend(struct cutter *cutter, struct node *node)
{
    const struct program *program = &cutter->search->subject.program;
    struct node *inner = node->kind == NODE_FUNCTION ? find_statement(cutter, node) : node;

    for (int depth = 0; inner && depth < MOST_DESCENTS; depth++) {
        node_list named = {0};

        node = inner;
        inner = NULL;
        if (cutter->front_end_only && !templates_has_siblings(program, node))
            templates_named_by(program, node, &named);
        VEC_EACH (definition, &named)
            if (!inner && (*definition)->kind == NODE_FUNCTION && !templates_is_recursive(*definition) &&
                !node_contains(*definition, node) &&
                tokens_find((*definition)->source, (*definition)->first, (*definition)->name,
                            "constexpr consteval") == NO_TOKEN)
                inner = find_statement(cutter, *definition);
        free(named.at);
    }
    return node;
}

static struct site site_of(const struct kind *kind, struct node *node)
{
    struct site site = site_on(kind, node, node->first, node->last);

    if (node->kind == NODE_FUNCTION && kind == &kind_instantiation && site_lines(&site) < SHOWN_LINES)
        site.last = node_header_end(node);
    return site;
}

static bool locate(struct cutter *cutter)
{
    struct search *search = cutter->search;
    const struct program *program = &search->subject.program;
    struct node *node = find_declaration(cutter);
    node_list engines = {0};

    /* In a whole compile, cutting a kernel short makes the rest of it dead code: that would blame the last store.
     */
    if (node && (cutter->front_end_only || !program_is_device_code(program, node)))
        node = descend(cutter, node);
    edits_fini(&cutter->erased);
    if (!node || search->subject.prober.halted || (!cutter->front_end_only && node->kind == NODE_FUNCTION))
        return false;
    struct site use = site_of(&kind_instantiation, node);
    use.amount = cutter->front_end_only;
    if (cutter->front_end_only)
        templates_find_engines(program, node, &engines);

    /* The probes prove the use. With one engine behind it, and no cheap siblings, that engine is what to change. */
    bool engine_first = engines.count == 1 && !templates_has_siblings(program, node);
    struct site engine = engines.count == 1 ? site_of(&kind_recursion, engines.at[0]) : use;
    search_add_finding(search, engine_first ? &engine : &use, 1, NULL);
    if (engines.count == 1)
        search_add_finding(search, engine_first ? &use : &engine, 1, NULL);
    free(engines.at);
    return true;
}

/*
 * The stop also spares cicc from walking all that was instantiated, which can take as long again. Memory tells that
 * from the cost of code more steadily than seconds do.
 */
static bool is_close_call(const struct search *search, const struct probe *probe, double cost)
{
    return search->symptom.metric == METRIC_TIME &&
           cost >= search->empty + CLOSE_SHARE * (search->before - search->empty) &&
           symptom_figure(METRIC_MEMORY, probe->record, NULL) >= CLOSE_MEMORY_SHARE * search->stage_peak_bytes;
}

bool by_front_end(struct search *search, bool makes_little_code)
{
    struct cutter cutter = {.search = search, .front_end_only = true, .low_cost = search->empty};
    double enough = search->empty + 0.5 * (search->before - search->empty);

    search->subject.prober.activity = "measuring the front end";
    struct probe *probe = try_without(&cutter, NULL, 0, enough);
    double cost = cost_of(&cutter, probe);
    if (cost >= enough || (makes_little_code && is_close_call(search, probe, cost))) {
        search->subject.prober.activity = "bisecting the declarations";
        search->is_front_end = true;
        cutter.high_cost = fmin(cost, search->before);
        bool found = locate(&cutter);
        if (found || cost >= enough)
            return found;
        search->is_front_end = false;
    }
    search->front_end = fmax(search->front_end, cost);
    return false;
}

bool by_declarations(struct search *search)
{
    struct cutter cutter = {.search = search, .low_cost = search->empty, .high_cost = search->before};

    search->subject.prober.activity = "bisecting the declarations";
    return locate(&cutter);
}
