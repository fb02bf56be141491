/* A lambda that captures a large object by value, so that each copy of the lambda copies it. */
#include "search/site.h"
#include "source/constants.h"
#include "source/program.h"

#include <math.h>

static bool is_large_this(const struct program *program, const struct node *function)
{
    const struct node *class = node_enclosing(function, NODE_CLASS);
    int name = class ? class->name : function->name - 2;

    return name >= 0 && constants_size(program, function->source, name, name).bytes >= LARGE_BYTES;
}

/* Whether the function declares the name at `use` before `end`, with a large type. */
static bool is_large_variable(const struct program *program, const struct node *function, int use, int end)
{
    const struct source *source = function->source;

    for (int at = function->open + 2; at < end && token_is_word(source, use); at++) {
        int type = at - 1 - token_is(source, at - 1, "&");

        if (tokens_equal(source, at, source, use) && token_is_word(source, type))
            return constants_size(program, source, type, type).bytes >= LARGE_BYTES;
    }
    return false;
}

static bool copies_much(const struct program *program, const struct node *statement, int open, int at)
{
    const struct source *source = statement->source;
    const struct node *function = node_enclosing(statement, NODE_FUNCTION);

    if (token_is(source, at, "*"))
        return token_is(source, at + 1, "this") && is_large_this(program, function);
    if (!token_is(source, at + 1, ", ]"))
        return false;
    for (int use = statement->child->first; token_is(source, at, "=") && use < statement->child->last; use++)
        if (token_is(source, use + 1, ".") && is_large_variable(program, function, use, open))
            return true;
    return is_large_variable(program, function, at, open);
}

static void find(const struct site_query *query, struct node *statement, site_list *sites)
{
    const struct source *source = statement->source;
    const struct node *function = node_enclosing(statement, NODE_FUNCTION);

    if (statement->kind != NODE_STATEMENT || !statement->child || !function || function->weight <= 0 ||
        !query_is_about_code(query) || !program_is_device_code(query->program, function))
        return;
    int open = statement->child->first;
    while (open > statement->first && !(token_is(source, open, "[") && token_is(source, open - 1, "= ( , return")))
        open--;
    for (int at = open + 1; token_is(source, open, "[") && at < token_at(source, open)->partner; at++) {
        struct site site = site_on(&kind_capture, statement, open, token_at(source, open)->partner);

        if (!token_is(source, at - 1, "[ ,") || !copies_much(query->program, statement, open, at))
            continue;
        site.detail = at;
        site.share = fmin(1, function->weight / query->total_weight);
        site.preference = 1.1;
        site.is_offered = true;
        site.check_first = "Check that the object outlives the lambda, stays as it is meanwhile, and lies in "
                           "memory that the device can read.";
        VEC_PUSH(sites, site);
    }
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct source *source = site->node->source;

    (void)program;
    if (token_is(source, site->detail, "* ="))
        edits_replace(edits, source, site->detail, site->detail, token_is(source, site->detail, "=") ? "&" : "");
    else
        edits_insert_before(edits, source, site->detail, "&");
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *captures = tokens_text(site->node->source, site->first, site->last);

    (void)program;
    return xformat("%s holds a large object by value, and every copy of the lambda copies it word by word.",
                   captures);
}

const struct kind kind_capture = {.name = "by_value", .find = find, .edit = edit, .explain = explain};
