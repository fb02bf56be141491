/* A file that is included in the middle of a function: generated statements, or the list of an X-macro. */
#include "base/path.h"
#include "search/site.h"
#include "source/program.h"

#include <math.h>
#include <string.h>

enum { LEAST_LINES = 20, LONG_LIST_TOKENS = 1500 };

#define UNWEIGHED_SHARE 0.6

static const struct source *included_on(const struct program *program, const struct source *source, int line)
{
    size_t length;
    const char *start = source_line(source, line, &length);
    AUTO_FREE char *text = xstrndup(start, length);
    char *at = text + strspn(text, " \t");

    if (*at != '#' || !starts_with(at + 1 + strspn(at + 1, " \t"), "include") || !(at = strpbrk(at, "\"<")))
        return NULL;
    at[1 + strcspn(at + 1, "\">")] = '\0';
    VEC_EACH (other, &program->sources)
        if ((*other)->code_count && equals(path_base((*other)->path), path_base(at + 1)))
            return *other;
    return NULL;
}

static void add_site(const struct site_query *query, const struct node *function, int line,
                     const struct source *list, site_list *sites)
{
    struct site site = {0};
    double weight = 0;

    VEC_EACH (entry, &query->program->nodes) {
        struct node *node = *entry;

        if (node->source != list || node->parent || node->kind == NODE_MACRO)
            continue;
        site = site.node ? site : site_on(&kind_included, node, node->first, node->last);
        site.last_node = node;
        site.last = node->last;
        weight += node->weight;
    }
    if (!site.node || site_lines(&site) < LEAST_LINES)
        return;
    site.includer = function;
    site.detail = line;
    /* Without PTX, nothing has weighed a file that no function holds. */
    site.share = weight > 0 || query->has_code_map ? fmin(1, weight / query->total_weight)
                                                   : UNWEIGHED_SHARE * (list->code_count >= LONG_LIST_TOKENS);
    site.keep = 0;
    site.preference = 0.6; /* It has no patch, so a function that it calls comes first. */
    VEC_PUSH(sites, site);
}

static void find(const struct site_query *query, struct node *function, site_list *sites)
{
    const struct source *source = function->source;

    if (function->kind != NODE_FUNCTION || !query_is_about_code(query) ||
        !program_is_device_code(query->program, function))
        return;
    for (int line = token_at(source, function->body)->line; line < token_at(source, function->last)->line; line++) {
        const struct source *list = included_on(query->program, source, line);

        if (list && list != source)
            add_site(query, function, line, list, sites);
    }
}

static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct source *source = site->includer->source;
    size_t length;
    const char *line = source_line(source, site->detail, &length);

    (void)program;
    edits_add(edits, source, (uint32_t)(line - source->text), (uint32_t)length, xstrdup(""));
}

static char *explain(const struct program *program, const struct site *site)
{
    AUTO_FREE char *function = node_name(site->includer);

    (void)program;
    return xformat("%s includes these %d lines at %s:%d, and each becomes code of its own there. Make them a table "
                   "that a loop "
                   "reads, or have each call a __noinline__ function.",
                   function, site_lines(site), path_base(site->includer->source->path), site->detail);
}

const struct kind kind_included = {.name = "straight_line", .find = find, .edit = edit, .explain = explain};
