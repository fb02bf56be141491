/* A variable whose initial value is huge, though the source needn't show it:
 * default member initialisers make one. */
#include "base/units.h"
#include "search/cutting.h"
#include "search/strategy.h"
#include "source/constants.h"
#include "source/macros.h"

static bool is_device_variable(const struct program *program, const struct node *node)
{
    return node->kind == NODE_DECLARATION && !node->parent && !node->source->is_library &&
           macros_find_mention(program, node->source, node->first, node->last,
                               "__device__ __constant__ __managed__") != NO_TOKEN &&
           tokens_find(node->source, node->first, node->last, "(") == NO_TOKEN;
}

static char *explain(const struct program *program, const struct site *site)
{
    const struct source *source = site->node->source;
    int name = tokens_find(source, site->first, site->last, "[ = { ;") - 1;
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

static void run(struct trial *trial, void *plan)
{
    const struct search *search = trial->search;
    const struct program *program = &search->subject.program;
    struct cutter cutter = {trial, THROUGH_CODE, search->narrow.least, search->narrow.before,
                            .suspect = largest_variable(program)};
    struct node *node = cutting_find_declaration(&cutter);

    (void)plan;
    if (node && is_device_variable(program, node) && !search->subject.prober.halted) {
        struct site site = site_on(&kind_variable, node, node->first, node->last);

        trial_add_sites(trial, &site, 1, NULL)->saving = search_code_share(search);
    }
    edits_fini(&cutter.erased);
}

static double gain(const struct search *search)
{
    const struct subject *subject = &search->subject;
    bool applies = symptom_is_cost(&search->symptom) && search->is_last_try &&
                   subject->command->sources.count == 1 && !subject->main_source->is_ptx &&
                   !search_is_spread(search) && largest_variable(&subject->program);

    /* Data costs ptxas little, or else it leaves too little machine code to explain that cost. */
    bool is_data = measurement_of_tool(search->baseline, "ptxas", NULL).cpu_s <
                       DATA_ASSEMBLY_SHARE * measurement_of_tool(search->baseline, "cicc", NULL).cpu_s ||
                   (!search->stopped && symptom_figure(METRIC_CODE, search->baseline, NULL) < DATA_CODE_BYTES);
    return applies && is_data ? search_own_code_share(search) : 0;
}

const struct strategy strategy_variables = {"bisecting the declarations", COST_CODE, COST_ANY, gain, .run = run,
                                            .is_for_causes = true};
