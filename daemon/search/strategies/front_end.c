/* The user's own templates and constexpr functions: the line that asks for the cost, and what it sets going. */
#include "search/cutting.h"
#include "search/strategy.h"
#include "search/templates.h"

#include <math.h>

enum { MOST_DESCENTS = 6, LONG_FUNCTION_LINES = 100 };

/* Evaluating shows in the trace as the parsing of the file that asks for it. */
static bool is_own_front_end(const struct row *row)
{
    return row->kind == ROW_TEMPLATE || (row->kind == ROW_INCLUDE && !row->is_library) ||
           (row->kind == ROW_OTHER && row->weights.text_bytes > 0);
}

static double own_share(const struct search *search)
{
    double share = 0;

    VEC_EACH (row, &search->profile.rows.all)
        share += is_own_front_end(*row) ? search_share(search, *row) : 0;
    return share;
}

static double gain(const struct search *search)
{
    const struct subject *subject = &search->subject;

    if (!symptom_is_cost(&search->symptom) || !subject->main_source || subject->main_source->is_ptx ||
        subject->command->sources.count > 1 || equals(search->stage, "nvlink"))
        return 0;
    if (!search->profile.is_traced)
        return !equals(search->stage, "ptxas");
    double share = own_share(search);
    return share >= CAUSE_SHARE && search_share_of(search, ROW_KERNELS) < CODE_OVER_FRONT_END * share ? share : 0;
}

static const struct row *costliest_template(const struct search *search)
{
    VEC_EACH (row, &search->profile.rows.all)
        if ((*row)->kind == ROW_TEMPLATE)
            return search_share(search, *row) >= MAIN_TEMPLATE_SHARE ? *row : NULL;
    return NULL;
}

/* Returns whether the front end pays. */
static bool measure_ends(struct cutter *cutter)
{
    const struct search *search = cutter->trial->search;
    const struct gauge *gauge = &search->narrow;
    double enough = (gauge->empty + gauge->before) / 2, front_end = 0, own = 0;

    cutter->low_cost = gauge->empty;
    cutter->high_cost = gauge->before;
    if (!search->profile.is_traced) {
        double cost = cutting_cost(cutter, cutting_try(cutter, NULL, 0, enough));

        cutter->high_cost = fmin(cost, gauge->before);
        return cost >= enough;
    }
    VEC_EACH (row, &search->profile.rows.all) {
        front_end += (*row)->kind != ROW_FLOOR && (*row)->kind != ROW_KERNELS ? (*row)->phase_s[PHASE_CICC] : 0;
        own += is_own_front_end(*row) ? (*row)->phase_s[PHASE_CICC] : 0;
    }
    double all = front_end + profile_total(&search->profile, ROW_KERNELS).cpu_s;
    cutter->low_cost +=
        (gauge->before - gauge->empty) * profile_total(&search->profile, ROW_INCLUDE).phase_s[PHASE_CICC] / all;
    VEC_EACH (row, &search->profile.rows.all)
        if ((*row)->kind == ROW_INCLUDE && !(*row)->is_library)
            cutter->low_cost -= (gauge->before - gauge->empty) * (*row)->phase_s[PHASE_CICC] / all;
    cutter->high_cost = cutter->low_cost + (gauge->before - gauge->empty) * own / all;
    return true;
}

/* Follows the cost into function templates, until it reaches recursion or one instantiation among several. */
static struct node *descend(struct cutter *cutter, struct node *node)
{
    const struct program *program = &cutter->trial->search->subject.program;
    struct node *inner = node->kind == NODE_DECLARATION ? node : cutting_find_statement(cutter, node);

    for (int depth = 0; inner && depth < MOST_DESCENTS; depth++) {
        node_list named = {0};

        node = inner;
        inner = NULL;
        if (!templates_has_siblings(program, node))
            templates_named_by(program, node, &named);
        VEC_EACH (definition, &named)
            if (!inner && (*definition)->kind == NODE_FUNCTION && !templates_is_recursive(*definition) &&
                !node_contains(*definition, node) &&
                tokens_find((*definition)->source, (*definition)->first, (*definition)->name,
                            "constexpr consteval") == NO_TOKEN)
                inner = cutting_find_statement(cutter, *definition);
        free(named.at);
    }
    return node;
}

static struct site site_of(const struct kind *kind, struct node *node)
{
    struct site site = site_on(kind, node, node->first, node->last);

    if (node->kind == NODE_FUNCTION && kind == &kind_instantiation && site_lines(&site) < LONG_FUNCTION_LINES)
        site.last = node_header_end(node);
    return site;
}

/* The one definition that does the work: the trace's if it names one, or else the only recursion in reach. */
static struct node *find_engine(const struct search *search, const struct node *use)
{
    const struct row *row = costliest_template(search);
    struct node *traced = row && !row->is_library ? node_on_line(row->place.source, row->place.first) : NULL;
    node_list engines = {0};

    templates_find_engines(&search->subject.program, use, &engines);
    struct node *engine = engines.count == 1 ? engines.at[0] : NULL;
    while (traced && traced->kind != NODE_FUNCTION && traced->kind != NODE_CLASS)
        traced = traced->parent;
    if (!engine && traced && templates_is_recursive(traced) && search_share(search, row) >= CAUSE_SHARE)
        engine = traced;
    free(engines.at);
    return engine;
}

static void add_finding(struct trial *trial, const struct site *site, const struct site *other, const char *note)
{
    const struct search *search = trial->search;
    const struct row *row = costliest_template(search);
    struct finding *finding = trial_add_sites(trial, site, 1, NULL);

    finding->saving = search->profile.is_traced ? own_share(search) : 1;
    if (row)
        finding_say(finding, "The costliest template is %s, with %s.", row->name, units_duration(row->cpu_s).text);
    if (other)
        finding_add_link(finding, node_place(other->node->source, other->first, other->first), xstrdup(note));
}

static void conclude(struct trial *trial, struct node *node)
{
    struct node *definition = find_engine(trial->search, node);
    struct site use = site_of(&kind_instantiation, node),
                engine = site_of(&kind_recursion, definition ? definition : node);
    /* A whole class is no answer, unless its length is the cause. */
    bool is_a_place = node->kind != NODE_CLASS || site_lines(&use) <= MOST_SHOWN_LINES;

    /* The probes prove the use. With one engine behind it, and no cheap siblings, that engine is what to change. */
    bool engine_first = definition && !templates_has_siblings(&trial->search->subject.program, node);
    if (engine_first)
        add_finding(trial, &engine, &use, "asks for it");
    if (is_a_place)
        add_finding(trial, &use, definition ? &engine : NULL, "does the work");
    if (definition && !engine_first)
        add_finding(trial, &engine, &use, "asks for it");
}

static void run(struct trial *trial, void *plan)
{
    const struct row *row = costliest_template(trial->search);
    const struct place *root = !row ? NULL : row->chain.count ? &row->chain.at[row->chain.count - 1] : &row->place;
    struct cutter cutter = {trial, FRONT_END_ONLY,
                            .suspect = root ? node_on_line(root->source, root->first) : NULL};
    struct node *node = measure_ends(&cutter) ? cutting_find_declaration(&cutter) : NULL;

    (void)plan;
    if (node)
        node = descend(&cutter, node);
    if (node && !trial->waiting && !trial->search->subject.prober.halted)
        conclude(trial, node);
    edits_fini(&cutter.erased);
}

const struct strategy strategy_front_end = {"bisecting the declarations", COST_FRONT_END,
                                            COST_NUMBER | COST_FRONT_END, gain, .run = run};
