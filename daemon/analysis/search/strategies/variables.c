/* A variable whose initial value is huge, though the source needn't show it:
 * default member initialisers make one. */
#include "base/units.h"
#include "nvcc/demangle.h"
#include "search/cutting.h"
#include "search/strategy.h"
#include "source/constants.h"
#include "source/macros.h"

enum { MOST_PLAIN_TOKENS = 128 };

static bool is_device_variable(const struct program *program, const struct node *node)
{
    return node->kind == NODE_DECLARATION && !node->parent && !node->source->is_library &&
           macros_find_mention(program, node->source, node->first, node->last,
                               "__device__ __constant__ __managed__") != NO_TOKEN &&
           tokens_find(node->source, node->first, node->last, "(") == NO_TOKEN;
}

static int name_of(const struct node *variable)
{
    return tokens_find(variable->source, variable->first, variable->last, "[ = { ;") - 1;
}

static char *explain(const struct program *program, const struct site *site)
{
    const struct source *source = site->node->source;
    int name = name_of(site->node);
    struct size_guess size = constants_size(program, source, site->first, site->last - 1);
    AUTO_FREE char *variable = tokens_text(source, name, name);
    AUTO_FREE char *bytes = size.exact ? xformat(", %s,", units_size((int64_t)size.bytes).text) : xstrdup("");

    return xformat("The initial value of %s%s isn't all zeros, so the compiler writes it out element by element. "
                   "Default member initialisers count. Leave it zero, and fill it at run time.",
                   variable, bytes);
}

static const struct kind kind_variable = {.name = "initialiser", .explain = explain};

static const struct node *largest_variable(const struct program *program)
{
    const struct node *largest = NULL;
    double most_bytes = 0;

    VEC_EACH (node, &program->nodes) {
        double bytes = is_device_variable(program, *node)
                           ? constants_size(program, (*node)->source, (*node)->first, (*node)->last - 1).bytes
                           : 0;

        largest = bytes > most_bytes ? *node : largest;
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
    }
    return largest;
}

/* The one that the PTX shows to be huge. Values that are spelled out are a site, and need no cuts. */
static const struct node *filled_variable(const struct search *search)
{
    const struct code_map *map = &search->evidence.code_map;
    const struct program *program = &search->subject.program;

    if (map->data_bytes < HUGE_DATA_BYTES)
        return NULL;
    AUTO_FREE char *full = demangle(map->data_symbol);
    AUTO_FREE char *name = demangle_plain_name(full);
    VEC_EACH (entry, &program->nodes) {
        const struct node *node = *entry;

        if (is_device_variable(program, node) && node->last - node->first < MOST_PLAIN_TOKENS &&
            name_of(node) >= node->first && token_is(node->source, name_of(node), name))
            return node;
    }
    return NULL;
}

static void cut_around(struct trial *trial, const struct node *suspect, bool is_for_suspect)
{
    const struct search *search = trial->search;
    struct cutter cutter = {trial,
                            THROUGH_CODE,
                            search->narrow.least,
                            search->narrow.before,
                            .suspect = suspect,
                            .is_for_suspect = is_for_suspect};
    struct node *node = cutting_find_declaration(&cutter);

    if (node && is_device_variable(&search->subject.program, node) && !search->subject.prober->halted) {
        struct site site = site_on(&kind_variable, node, node->first, node->last);

        trial_add_sites(trial, &site, 1, NULL)->saving = search_code_share(search);
    }
    edits_fini(&cutter.erased);
}

static void run_filled(struct trial *trial, void *plan)
{
    (void)plan;
    cut_around(trial, filled_variable(trial->search), true);
}

static void run_any(struct trial *trial, void *plan)
{
    (void)plan;
    cut_around(trial, largest_variable(&trial->search->subject.program), false);
}

static bool can_cut(const struct search *search)
{
    const struct subject *subject = &search->subject;

    return symptom_is_cost(&search->symptom) && subject->command->sources.count == 1 && subject->main_source &&
           !subject->main_source->is_ptx;
}

static double gain_filled(const struct search *search)
{
    return can_cut(search) && filled_variable(search) ? search_own_code_share(search) : 0;
}

static double gain_any(const struct search *search)
{
    bool applies = can_cut(search) && search->is_last_try && !search_is_spread(search) &&
                   largest_variable(&search->subject.program);

    /* Data costs ptxas little, or else it leaves too little machine code to explain that cost. */
    bool is_data = measurement_of_tool(search->baseline, "ptxas", NULL).cpu_s <
                       DATA_ASSEMBLY_SHARE * measurement_of_tool(search->baseline, "cicc", NULL).cpu_s ||
                   (!search->stopped && symptom_figure(METRIC_CODE, search->baseline, NULL) < DATA_CODE_BYTES);
    return applies && is_data ? search_own_code_share(search) : 0;
}

#define ACTIVITY "bisecting the declarations"

const struct strategy strategy_filled_variable = {ACTIVITY,    COST_CODE,         COST_CODE | COST_FRONT_END,
                                                  gain_filled, .run = run_filled, .is_for_causes = true};
const struct strategy strategy_variables = {ACTIVITY, COST_CODE,      COST_ANY,
                                            gain_any, .run = run_any, .is_for_causes = true};
