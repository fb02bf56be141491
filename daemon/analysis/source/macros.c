#include "source/macros.h"

#include <string.h>

/* Qualifiers and pragmas hide in short macros; these bounds keep REPEAT-style ones from multiplying our work. */
enum { MOST_DEPTH = 4, MOST_SHORT_TOKENS = 24, MOST_EXPANDED_BYTES = 1024 };

/* A token's place in the preprocessed unit, or 0. The lines of a macro's arguments are one with its first. */
static uint32_t order_at(const struct source *source, int index)
{
    int line = token_at(source, index)->line;

    while (source->line_order && line > 0 && !source->line_order[line])
        line--;
    return source->line_order ? source->line_order[line] : 0;
}

/* The last #define or #undef before the token.
 * Within a macro's text that isn't known, so it is the newest #define. */
static struct node *in_force(struct node *newest, const struct source *source, int index)
{
    uint32_t use = index < source->code_count ? order_at(source, index) : 0, latest = 0;
    struct node *found = NULL;

    for (struct node *macro = newest; macro; macro = macro->namesake) {
        uint32_t order = use ? order_at(macro->source, macro->name) : 0;

        if (use ? order <= use && order >= latest : !found && !macro->is_undefinition) {
            found = macro;
            latest = order;
        }
    }
    return found && !found->is_undefinition ? found : NULL;
}

struct node *macros_find(const struct program *program, const struct source *source, int index)
{
    struct node *macro = token_lookup(&program->macros, source, index);

    if (macro && (macro->namesake || macro->is_undefinition))
        macro = in_force(macro, source, index);
    return macro && (macro->open == NO_TOKEN || token_is(source, index + 1, "(")) ? macro : NULL;
}

int macros_use_end(const struct program *program, const struct source *source, int index)
{
    const struct node *macro = macros_find(program, source, index);
    bool has_arguments = macro ? macro->open != NO_TOKEN : token_is(source, index, "_Pragma __pragma");

    return has_arguments && token_is(source, index + 1, "(") ? token_at(source, index + 1)->partner : index;
}

/* A use being expanded: its arguments are tokens of `source`, to be read in the `outer` use. */
struct use {
    const struct node *macro;
    const struct source *source;
    int open;
    const struct use *outer;
};

static void expand_range(const struct program *program, const struct source *source, int first, int last,
                         const struct use *use, int depth, struct text *out);

static bool expand_parameter(const struct program *program, int index, const struct use *use, int depth,
                             struct text *out)
{
    const struct source *defined = use->macro->source;
    int argument = use->open + 1, close = token_at(use->source, use->open)->partner;

    for (int parameter = use->macro->open + 1; use->macro->open != NO_TOKEN && parameter < use->macro->body;
         parameter += 2) {
        bool variadic = token_is(defined, parameter, ".");
        int comma = variadic ? NO_TOKEN : tokens_find(use->source, argument, close - 1, ",");

        if (variadic ? token_is(defined, index, "__VA_ARGS__") : tokens_equal(defined, parameter, defined, index)) {
            expand_range(program, use->source, argument, (comma == NO_TOKEN ? close : comma) - 1, use->outer, depth,
                         out);
            return true;
        }
        argument = comma == NO_TOKEN ? close : comma + 1;
    }
    return false;
}

static void expand_range(const struct program *program, const struct source *source, int first, int last,
                         const struct use *use, int depth, struct text *out)
{
    for (int at = first; at <= last && out->length < MOST_EXPANDED_BYTES; at++) {
        const struct token *token = token_at(source, at), *before = token_at(source, at - 1);
        const struct node *macro = macros_find(program, source, at);

        if (at > first && before->offset + before->length < token->offset)
            text_puts(out, " ");
        if (use && token->kind == TOKEN_WORD && expand_parameter(program, at, use, depth, out))
            continue;
        if (macro && depth < MOST_DEPTH && macro->last - macro->body < MOST_SHORT_TOKENS) {
            expand_range(program, macro->source, macro->body, macro->last,
                         &(struct use){macro, source, at + 1, use}, depth + 1, out);
            at = macros_use_end(program, source, at);
        } else {
            text_add(out, token_text(source, at), token->length);
        }
    }
}

char *macros_expand(const struct program *program, const struct source *source, int index)
{
    struct text text = {0};

    expand_range(program, source, index, macros_use_end(program, source, index), NULL, 0, &text);
    return text_take(&text);
}

static bool mention(const struct program *program, const struct source *source, int index, const char *words,
                    int depth)
{
    const struct node *macro = depth < MOST_DEPTH ? macros_find(program, source, index) : NULL;

    if (token_is(source, index, words))
        return true;
    for (int at = macro ? macro->body : 0; macro && at <= macro->last && at < macro->body + MOST_SHORT_TOKENS; at++)
        if (mention(program, macro->source, at, words, depth + 1))
            return true;
    return false;
}

bool macros_mention(const struct program *program, const struct source *source, int index, const char *words)
{
    return mention(program, source, index, words, 0);
}

int macros_find_mention(const struct program *program, const struct source *source, int first, int last,
                        const char *words)
{
    for (int at = first; at <= last; at = token_after(source, at))
        if (macros_mention(program, source, at, words))
            return at;
    return NO_TOKEN;
}

bool macros_is_unroll(const struct program *program, const struct source *source, int index)
{
    if (token_at(source, index)->kind == TOKEN_UNROLL)
        return true;
    if (!macros_mention(program, source, index, "_Pragma __pragma") ||
        macros_mention(program, source, index, "for while do"))
        return false;
    AUTO_FREE char *text = macros_expand(program, source, index);
    return strstr(text, "unroll");
}

bool macros_is_complete(const struct program *program, const struct source *source, int index)
{
    const struct node *macro = macros_find(program, source, index);

    for (int depth = 0; macro && macro->body <= macro->last && depth < 16; depth++) {
        int last = macro->last;

        source = macro->source;
        if (token_is(source, last, "; }"))
            return true;
        last = token_is(source, last, ")") ? token_at(source, last)->partner - 1 : last;
        /* REPEAT(x) ends in its parameter, and is complete when the next thing is a new statement. */
        if (last >= macro->body && macro->open != NO_TOKEN && !macros_find(program, source, last))
            for (int parameter = macro->open + 1; parameter < macro->body; parameter++)
                if (token_is_word(source, last) && tokens_equal(source, parameter, source, last))
                    return true;
        macro = last >= macro->body ? macros_find(program, source, last) : NULL;
    }
    return false;
}
