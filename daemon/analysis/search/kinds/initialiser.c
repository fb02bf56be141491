/* Huge initialisers. In a function, each thread stores every value on entry. */
#include "search/site.h"

#include <math.h>

enum { LEAST_VALUES = 128 };

/* What parsing one value of a global costs, in instructions. */
#define GLOBAL_VALUE_WEIGHT 0.05

static void find(const struct site_query *query, struct node *node, site_list *sites)
{
    const struct source *source = node->source;

    if ((node->kind != NODE_STATEMENT && node->kind != NODE_DECLARATION) || node->child ||
        !query_is_about_code(query))
        return;
    int brace = tokens_find(source, node->first, node->last, "{");
    if (brace == NO_TOKEN || token_at(source, brace)->partner + 1 < node->last ||
        tokens_find(source, node->first, brace, "enum return") != NO_TOKEN)
        return;
    struct site site = site_on(&kind_initialiser, node, node->first, node->last);
    bool on_stack = node->kind == NODE_STATEMENT && tokens_find(source, node->first, brace, "static") == NO_TOKEN;
    for (int at = brace; at < node->last; at++)
        site.amount += token_is(source, at, ", }");
    /* Values that come from a macro or an #include aren't among the tokens, but their stores are in the weight. */
    if (site.amount < LEAST_VALUES && !(on_stack && node->own_weight > 8 * LEAST_VALUES))
        return;
    site.detail = brace;
    site.is_offered = on_stack;
    site.check_first = "Check that the table is only read, and that none of its values differs between calls.";
    site.share =
        fmin(1, fmax(node->weight, site.amount * (on_stack ? 0.5 : GLOBAL_VALUE_WEIGHT)) / query->total_weight);
    site.preference = on_stack ? 1.1 : 0.7;
    VEC_PUSH(sites, site);
    if (site.is_offered) { /* For when the compiler won't have it constant. */
        site.is_offered = false;
        site.preference = 0.5;
        VEC_PUSH(sites, site);
    }
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct node *node = site->node;
    const struct source *source = node->source;
    bool is_constant = tokens_find(source, node->first, site->detail, "const constexpr") != NO_TOKEN;
    int bracket = tokens_find(source, node->first, site->detail, "[");

    (void)program;
    if (site->is_offered) {
        edits_insert_before(edits, source, node->first, is_constant ? "static " : "static const ");
        return;
    }
    /* Volatile, or the compiler would fold the zeros into all that reads them. */
    if (is_constant)
        edits_insert_before(edits, source, node->first, "volatile ");
    if (token_is(source, bracket + 1, "]"))
        edits_add(edits, source, token_at(source, bracket + 1)->offset, 0, xformat("%.0f", site->amount));
    if (node->kind == NODE_STATEMENT && tokens_find(source, node->first, site->detail, "static") == NO_TOKEN)
        edits_insert_before(edits, source, node->first, "static ");
    edits_replace(edits, source, site->detail, token_at(source, site->detail)->partner, "{}");
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *values = site->amount >= LEAST_VALUES ? xformat("%.0f", site->amount) : xstrdup("many");

    (void)program;
    if (site->node->kind == NODE_STATEMENT)
        return xformat("This initialiser has %s values, and each one becomes a store in every copy of the "
                       "function. A static const table is data instead of code.%s",
                       values,
                       site->is_offered
                           ? ""
                           : " This one is written, or differs between calls, so there is no patch. Keep what "
                             "changes in a variable of its own; then make the rest static const.");
    return xformat("This initialiser has %s values for the compiler to carry. Load them at run time instead.",
                   values);
}

const struct kind kind_initialiser = {.name = "initialiser", .find = find, .edit = edit, .explain = explain};
