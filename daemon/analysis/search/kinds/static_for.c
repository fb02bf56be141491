/* A loop made of templates, such as static_for<N>(lambda): its body is compiled once for each index. */
#include "search/site.h"
#include "search/thresholds.h"
#include "source/constants.h"

#include <math.h>

enum { LEAST_COPIES = 16 };

/* The largest constant among the template arguments that come before the lambda, or UNKNOWN_COUNT. */
static int64_t count_of_copies(const struct program *program, const struct node *statement)
{
    const struct source *source = statement->source;
    int64_t most = UNKNOWN_COUNT;

    for (int at = statement->first; at < statement->child->first && !token_is(source, at, "["); at++) {
        int end = token_is(source, at, "<") ? token_angle_end(source, at) : NO_TOKEN;

        for (int first = at + 1; end != NO_TOKEN && first < end;) {
            int comma = tokens_find(source, first, end, ","), next = comma == NO_TOKEN ? end : comma;
            int64_t value = constants_evaluate(program, source, first, next - 1);

            most = value > most ? value : most;
            first = next + 1;
        }
    }
    return most;
}

static void find(const struct site_query *query, struct node *statement, site_list *sites)
{
    if (statement->kind != NODE_STATEMENT || !statement->child || statement->weight <= 0 ||
        !query_is_about_code(query) ||
        tokens_find(statement->source, statement->first, statement->child->first, "=") != NO_TOKEN)
        return;
    struct site site = site_on(&kind_static_for, statement, statement->first, statement->last);
    site.amount = (double)count_of_copies(query->program, statement);
    site.share = fmin(1, statement->weight / query->total_weight);
    site.keep = 0;
    site.preference = 0.95; /* It has no patch, so a loop within it that has one comes first. */
    if (site_lines(&site) > MOST_SHOWN_LINES)
        site.last = statement->child->first;
    if (site.amount >= LEAST_COPIES)
        VEC_PUSH(sites, site);
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    struct site whole = site_on(&kind_region, site->node, site->node->first, site->node->last);

    kind_region.edit(program, &whole, edits);
}

static char *explain(const struct program *program, const struct site *site)
{
    (void)program;
    return xformat(
        "Templates make about %.0f copies of this lambda, as a fully unrolled loop would. Make it a plain "
        "for loop if its index needn't be a constant, or make fewer steps inside one.",
        site->amount);
}

const struct kind kind_static_for = {.name = "unroll", .find = find, .edit = edit, .explain = explain};
