/* Loops that are unrolled, at the user's request or the compiler's whim. */
#include "profile/estimate.h"
#include "search/site.h"
#include "source/constants.h"

#include <string.h>

static void find(const struct site_query *query, struct node *loop, site_list *sites)
{
    if (loop->kind != NODE_LOOP || loop->weight <= 0 || !query_is_about_code(query) ||
        estimate_unroll_factor(query->program, loop) == 1)
        return;
    const struct source *source = loop->source;
    if (token_is(source, loop->name, "do") &&
        token_is(source, loop->last - token_is(source, loop->last, ";") - 1, "0 false"))
        return;
    bool asked = loop->first != loop->name, has_factor = estimate_unroll_factor(query->program, loop) > 0;
    int64_t trips = constants_trip_count(query->program, loop);
    struct site site = site_on(&kind_unroll, loop, loop->first,
                               loop->open == NO_TOKEN ? loop->name : token_at(source, loop->open)->partner);

    site.amount = has_factor ? estimate_unrolling(query->program, loop) : trips > 0 ? (double)trips : 0;
    site.keep = 1 / (site.amount > 0 ? site.amount : asked ? estimate_unrolling(query->program, loop) : 8);
    /* A loop that is still a loop in the PTX was unrolled a few times at most, though ptxas may do more. */
    if (loop->stays_rolled && !has_factor)
        site.keep = 0.6;
    site.share = loop->weight / query->total_weight * (1 - site.keep);
    site.preference = asked ? 1 : 0.9;
    site.is_fix = true;
    VEC_PUSH(sites, site);
}

/* A new pragma gets a line of its own, indented as the file's other pragmas are. */
static void insert_line(const struct site *site, int factor, edit_list *edits)
{
    const struct source *source = site->node->source;
    const struct token *keyword = token_at(source, site->node->name);
    uint32_t start = source->lines.at[keyword->line - 1];
    int indent = (int)(keyword->offset - start);

    for (int at = 0; at < source->code_count; at++)
        if (token_at(source, at)->kind == TOKEN_UNROLL && token_column(source, at) == 1)
            indent = 0;
    edits_add(edits, source, start, 0,
              xformat("%.*s#pragma unroll %d%s", indent, source->text + start, factor,
                      source_line_end(source, keyword->line)));
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct node *loop = site->node;
    const struct source *source = loop->source;
    int factor = site->factor ? site->factor : 1;
    size_t length;
    const char *line = source_line(source, token_at(source, loop->first)->line, &length);
    bool starts_line =
        !node_enclosing(loop, NODE_MACRO) && line + strspn(line, " \t") == token_text(source, loop->first);
    bool has_line = starts_line && token_at(source, loop->name)->line > token_last_line(source, loop->name - 1);
    AUTO_FREE char *pragma =
        has_line ? xformat("#pragma unroll %d", factor) : xformat("_Pragma(\"unroll %d\")", factor);

    (void)program;
    if (loop->first != loop->name)
        edits_replace(edits, source, loop->first, loop->name - 1, pragma);
    else if (starts_line)
        insert_line(site, factor, edits);
    else
        edits_add(edits, source, token_at(source, loop->name)->offset, 0, xformat("%s ", pragma));
}

static char *explain(const struct program *program, const struct site *site)
{
    const struct node *loop = site->node, *macro = node_enclosing(loop, NODE_MACRO);
    AUTO_FREE char *owner = node_name(macro ? macro : node_enclosing(loop, NODE_FUNCTION));
    AUTO_FREE char *copies =
        site->amount > 0 && !loop->stays_rolled ? xformat("%.0f copies", site->amount) : xstrdup("many copies");

    (void)program;
    if (loop->first == loop->name)
        return xformat("The compiler unrolls this loop in %s by itself, into %s of its body.", owner, copies);
    return xformat("The unroll pragma turns this loop in %s into %s of its body.", owner, copies);
}

const struct kind kind_unroll = {.name = "unroll", .find = find, .edit = edit, .explain = explain};
