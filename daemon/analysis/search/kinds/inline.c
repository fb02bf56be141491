/* Device functions that are inlined many times over. */
#include "search/site.h"
#include "search/templates.h"
#include "source/macros.h"
#include "source/program.h"

#include <math.h>
#include <string.h>

#define FORCING_KEYWORDS "__forceinline__ __inline_hint__"
#define FORCING FORCING_KEYWORDS " always_inline __always_inline__"
#define CALL_INSTRUCTIONS 40.0
enum { LONG_FUNCTION_LINES = 100 };

static int find_mention(const struct program *program, const struct node *function, const char *words)
{
    for (int at = function->first; at < function->name; at++)
        if (macros_mention(program, function->source, at, words))
            return at;
    return NO_TOKEN;
}

static void find(const struct site_query *query, struct node *function, site_list *sites)
{
    const struct program *program = query->program;

    if (function->kind != NODE_FUNCTION || function->copies < 1 || function->weight <= 0 ||
        !query_is_about_code(query) || program_is_kernel(program, function) ||
        find_mention(program, function, "__noinline__") != NO_TOKEN)
        return;
    const struct source *source = function->source;
    bool is_long =
        token_at(source, function->last)->line - token_at(source, function->first)->line >= LONG_FUNCTION_LINES;
    struct site site =
        site_on(&kind_inline, function, function->first, is_long ? function->last : node_header_end(function));
    double copies = function->copies;

    site.detail = find_mention(program, function, "__device__ constexpr");
    if (site.detail == NO_TOKEN)
        return;
    site.amount = copies;
    site.is_offered = true;
    site.keep = copies > 1 ? fmin(1, 1 / copies + copies * CALL_INSTRUCTIONS / function->weight) : 0.95;
    /* Of a tree that one template makes, a function or two stays for each level. */
    if (copies > 1 && templates_is_recursive(function))
        site.keep = fmin(site.keep, 2 * log2(copies) / copies);
    site.share = fmin(1, function->weight / query->total_weight) * (1 - site.keep);
    site.preference = 0.85;
    if (site.share > 0)
        VEC_PUSH(sites, site);
}

/* Whether it is inline for the linker without its __forceinline__, or needn't be. */
static bool keeps_its_linkage(const struct program *program, const struct node *function)
{
    const struct source *source = function->source;
    bool is_template = token_is(source, function->first, "template") && !token_is(source, function->first + 2, ">");

    return function->parent || is_template ||
           find_mention(program, function, "static inline __inline__ constexpr") != NO_TOKEN;
}

/* On lines of its own, before the token. */
static void add_for_device_only(const struct source *source, int token, edit_list *edits)
{
    const struct token *first = token_at(source, token);
    uint32_t start = source->lines.at[first->line - 1];
    bool starts_line = start + strspn(source->text + start, " \t") == first->offset;
    const char *end = source_line_end(source, first->line);

    edits_add(edits, source, starts_line ? start : first->offset, 0,
              xformat("%s#ifdef __CUDA_ARCH__%s__noinline__%s#endif%s", starts_line ? "" : end, end, end, end));
}

/* Then the code is meant for other compilers too, and those lack __noinline__. */
static bool imitates_keywords(const struct program *program)
{
    VEC_EACH (source, &program->sources)
        if (!(*source)->is_library && strstr((*source)->text, "define __device__"))
            return true;
    return false;
}

/* A macro may mean something else to another compiler, so it stays. __noinline__ wins over what it forces. */
static void edit(const struct program *program, const struct site *site, edit_list *edits)
{
    const struct node *function = site->node;
    const struct source *source = function->source;
    int forcing = find_mention(program, function, FORCING);
    bool is_in_macro = node_enclosing(function, NODE_MACRO),
         is_imitated = !is_in_macro && imitates_keywords(program);

    if (!is_imitated && token_is(source, forcing, FORCING_KEYWORDS))
        edits_replace(edits, source, forcing, forcing,
                      keeps_its_linkage(program, function) ? "__noinline__" : "__noinline__ inline");
    else if (is_in_macro || (!is_imitated && !site_is_in_portable_code(function) &&
                             (forcing == NO_TOKEN || find_mention(program, function, "__host__") == NO_TOKEN)))
        edits_insert_after(edits, source, macros_use_end(program, source, site->detail), " __noinline__");
    else
        add_for_device_only(source, site->detail, edits);
}

static char *explain(const struct program *program, const struct site *site)
{
    const struct node *function = site->node;
    AUTO_FREE char *name = node_title(function);
    AUTO_TEXT struct text times = {0};

    if (function->all_copies > function->most_copies)
        text_printf(&times, "about %.0f times, up to %.0f in one kernel", function->all_copies,
                    function->most_copies);
    else if (site->amount > 1)
        text_printf(&times, "about %.0f times", site->amount);
    return xformat("%s is %s %s, with everything that it calls. One real call at this level cuts the tree.", name,
                   find_mention(program, function, FORCING) == NO_TOKEN ? "inlined by the compiler's choice"
                                                                        : "inlined by force",
                   times.length ? times.data : "at each call");
}

const struct kind kind_inline = {.name = "inline", .find = find, .edit = edit, .explain = explain};
