/* An accessor that returns a copy of a large object that it could refer to. Aliases hide its size; its code
 * doesn't. */
#include "search/site.h"
#include "source/program.h"

#include <math.h>

#define LEAST_COPY_WEIGHT 200

static bool is_declared_in(const struct node *function, int name)
{
    const struct source *source = function->source;

    for (int at = function->open + 1; at < name; at++)
        if (tokens_equal(source, at, source, name) && !token_is(source, at - 1, "return") &&
            (token_is_word(source, at - 1) || token_is(source, at - 1, ">")))
            return true;
    return false;
}

/* `return a.b[i];` or `return *p;`, where the object outlives the call. */
static bool returns_stored_object(const struct node *function, int keyword)
{
    const struct source *source = function->source;
    int root = keyword + 1 + token_is(source, keyword + 1, "*"), at = root + 1;

    while (token_is(source, at, ". -> :: ["))
        at = token_is(source, at, "[") ? token_after(source, at) : at + 2;
    return token_is_word(source, root) && token_is(source, at, ";") && !is_declared_in(function, root);
}

static void find(const struct site_query *query, struct node *function, site_list *sites)
{
    const struct source *source = function->source;
    int type = function->name - 1, returns = 0;

    if (function->kind != NODE_FUNCTION || function->name == NO_TOKEN || !query_is_about_code(query) ||
        function->weight < LEAST_COPY_WEIGHT * fmax(1, function->copies) ||
        !program_is_device_code(query->program, function))
        return;
    while (token_is(source, type, "::"))
        type -= 2;
    if (!(token_is_word(source, type) || token_is(source, type, ">")) ||
        token_is(source, type, "void bool char short int long unsigned float double"))
        return;
    double weight = 0;
    for (int at = function->body; at < function->last; at++) {
        if (!token_is(source, at, "return"))
            continue;
        if (!returns_stored_object(function, at))
            return;
        weight += token_at(source, at)->owner->weight;
        returns++;
    }
    struct site site = site_on(&kind_returned, function, function->first, node_header_end(function));
    site.detail = type;
    site.preference = 1.1;
    site.share =
        fmin(1, 4 * weight / query->total_weight); /* The caller copies it again, and keeps it in memory. */
    if (!returns || weight < LEAST_COPY_WEIGHT)
        return;
    site.is_offered = true;
    site.check_first = "Check that the object outlives each use of the result, and stays as it is meanwhile.";
    VEC_PUSH(sites, site);
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct source *source = site->node->source;

    (void)program;
    edits_insert_after(edits, source, site->detail,
                       tokens_find(source, site->first, site->detail, "const") == NO_TOKEN ? " const&" : "&");
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *function = node_title(site->node);

    (void)program;
    return xformat("%s returns a large object by value, so each call copies it word by word.", function);
}

const struct kind kind_returned = {.name = "by_value", .find = find, .edit = edit, .explain = explain};
