/* A library's template that is costly to instantiate. The compiler's trace has timed it, so no probe is needed. */
#include "search/strategy.h"

static struct place root_of(const struct row *row)
{
    return row->chain.count ? row->chain.at[row->chain.count - 1] : row->place;
}

static bool is_same_line(struct place a, struct place b)
{
    return a.source == b.source && a.first == b.first;
}

static const struct row *costliest(const struct search *search)
{
    VEC_EACH (row, &search->profile.rows.all)
        if ((*row)->kind == ROW_TEMPLATE)
            return (*row)->is_library && search_share(search, *row) >= MAIN_TEMPLATE_SHARE ? *row : NULL;
    return NULL;
}

/* With the other templates that the same line of the user's sets going. */
static double gain(const struct search *search)
{
    const struct row *main_row = symptom_is_cost(&search->symptom) ? costliest(search) : NULL;
    double share = 0;

    VEC_EACH (row, &search->profile.rows.all)
        if (main_row && (*row)->kind == ROW_TEMPLATE && (*row)->is_library &&
            (is_same_line(root_of(*row), root_of(main_row)) || is_same_line((*row)->place, main_row->place)))
            share += search_share(search, *row);
    return share;
}

static void run(struct trial *trial, void *plan)
{
    const struct row *row = costliest(trial->search);
    const struct node *node = node_on_line(row->place.source, row->place.first);
    struct finding *finding = trial_add(trial, "template", gain(trial->search));
    AUTO_FREE char *owner = node_enclosing(node, NODE_FUNCTION) ? node_title(node) : NULL;

    (void)plan;
    VEC_PUSH(&finding->places, row->place);
    finding_say(finding, "The front end spends %s on instantiating %s and all that the library builds it from.",
                units_duration(row->cpu_s).text, row->name);
    if (row->count > 1)
        finding_say(finding, "%s asks for %zu different instantiations of it here.", owner ? owner : "This line",
                    row->count);
    finding_say(finding, row->count > 1
                             ? "Do this with plain values or simpler types, or give it fewer distinct arguments."
                             : "Give it simpler arguments, or keep it in one file that the others call.");
    VEC_EACH (place, &row->chain)
        finding_add_link(finding, *place, xstrdup("asks for it"));
}

const struct strategy strategy_library_templates = {"reading the profile", COST_FRONT_END,
                                                    COST_NUMBER | COST_FRONT_END, gain, .run = run};
