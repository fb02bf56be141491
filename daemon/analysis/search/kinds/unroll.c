/* Loops that are unrolled, at the user's request or the compiler's whim. */
#include "base/path.h"
#include "profile/estimate.h"
#include "search/site.h"
#include "source/constants.h"

#include <math.h>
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
    site.is_offered = true;
    VEC_PUSH(sites, site);
}

/* A new pragma gets a line of its own, indented as the file's other pragmas are. */
static void insert_line(const struct site *site, int factor, edit_list *edits)
{
    const struct source *source = site->node->source;
    const struct token *keyword = token_at(source, site->node->name);
    uint32_t start = source->lines.at[keyword->line - 1];
    const char *end = source_line_end(source, keyword->line);
    int indent = (int)(keyword->offset - start);

    for (int at = 0; at < source->code_count; at++)
        if (token_at(source, at)->kind == TOKEN_UNROLL && token_column(source, at) == 1)
            indent = 0;
    edits_add(edits, source, start, 0,
              site_is_in_portable_code(site->node)
                  ? xformat("#ifdef __CUDA_ARCH__%s%.*s#pragma unroll %d%s#endif%s", end, indent,
                            source->text + start, factor, end, end)
                  : xformat("%.*s#pragma unroll %d%s", indent, source->text + start, factor, end));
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
    /* A macro may spell the pragma for each compiler, so those keep it. */
    if (loop->first != loop->name && has_line && token_is_word(source, loop->first) &&
        site_is_in_portable_code(loop)) {
        AUTO_FREE char *opening =
            xformat("#ifdef __CUDA_ARCH__%1$s%2$s%1$s#else", source_line_end(source, 1), pragma);

        edits_add_line(edits, source, token_at(source, loop->first)->line, opening);
        edits_add_line(edits, source, token_last_line(source, loop->name - 1) + 1, "#endif");
    } else if (loop->first != loop->name)
        edits_replace(edits, source, loop->first, loop->name - 1, pragma);
    else if (starts_line)
        insert_line(site, factor, edits);
    else
        edits_add(edits, source, token_at(source, loop->name)->offset, 0, xformat("%s ", pragma));
}

/* A partial unroll keeps more of the kernel's speed than none. */
static bool soften(struct site *site, enum mildness mildness)
{
    int factor = mildness ? 1 << mildness : 0;

    site->factor = site->amount == 0 || site->amount >= 3 * factor ? factor : 0;
    return site->factor > 0;
}

/* In the PTX: the body's copies over those of the code around the loop. */
static double counted_trips(const struct node *loop)
{
    const struct node *outer = loop->parent;

    while (outer && outer->kind != NODE_FUNCTION && outer->kind != NODE_LOOP)
        outer = outer->parent;
    if (outer && outer->kind == NODE_LOOP && outer->most_copies < 1)
        return 0;
    return round(loop->most_copies / (outer ? fmax(1, outer->most_copies) : 1));
}

/* Where the first two names in the loop's condition get their values. */
static void say_bound(const struct program *program, const struct node *loop, struct text *sentence)
{
    const struct source *source = loop->source;
    int close = token_at(source, loop->open)->partner, start = tokens_find(source, loop->open + 1, close, ";");
    int end = start == NO_TOKEN ? NO_TOKEN : tokens_find(source, start + 1, close, ";");
    int said = 0;

    for (int at = start + 3; at < end && said < 2; at++) {
        struct place origin = constants_origin(program, loop, at);
        int64_t value = constants_evaluate(program, source, at, at);
        AUTO_FREE char *name = tokens_text(source, at, at);

        if (!origin.source)
            continue;
        text_printf(sentence, said++ ? ", and from %s" : " Its bound comes from %s", name);
        if (value != UNKNOWN_COUNT)
            text_printf(sentence, ", which is %lld", (long long)value);
        text_printf(sentence, " (%s:%d)", path_base(origin.source->path), origin.first);
    }
    text_puts(sentence, said ? "." : "");
}

static char *explain(const struct program *program, const struct site *site)
{
    const struct node *loop = site->node;
    AUTO_FREE char *owner = node_title(loop);
    double known = site->amount > 0 ? site->amount : (double)constants_trip_count(program, loop);
    double trips = loop->stays_rolled ? 0 : known, counted = loop->stays_rolled ? 0 : counted_trips(loop);
    AUTO_FREE char *copies = trips > 0     ? xformat("%.0f copies", trips)
                             : counted > 1 ? xformat("about %.0f copies", counted)
                                           : xstrdup("many copies");
    struct text sentence = {0};

    text_printf(&sentence,
                loop->first == loop->name ? "The compiler unrolls this loop in %s by itself, into %s of its body."
                                          : "The unroll pragma turns this loop in %s into %s of its body.",
                owner, copies);
    if (loop->open != NO_TOKEN)
        say_bound(program, loop, &sentence);
    return text_take(&sentence);
}

const struct kind kind_unroll = {
    .name = "unroll", .find = find, .edit = edit, .explain = explain, .soften = soften, .is_benign = site_always};
