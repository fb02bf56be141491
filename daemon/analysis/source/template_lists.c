#include "source/template_lists.h"

static const struct token_range no_range = {NO_TOKEN, NO_TOKEN};

void template_lists_split(const struct source *source, int open, int close, range_list *items)
{
    for (int first = open + 1, at = first; first < close; at = token_after(source, at)) {
        if (at >= close || token_is(source, at, ",")) {
            VEC_PUSH(items, (struct token_range){first, at < close ? at - 1 : close - 1});
            first = at + 1;
        } else if (token_is(source, at, "<") && token_is_word(source, at - 1) &&
                   token_skip_angles(source, at) < close) {
            at = token_skip_angles(source, at);
        }
    }
}

void template_lists_parameters(const struct node *definition, range_list *parameters)
{
    const struct source *source = definition->source;
    int open = definition->first + 1;

    if (token_is(source, definition->first, "template"))
        template_lists_split(source, open, token_skip_angles(source, open), parameters);
}

int template_lists_name(const struct source *source, struct token_range parameter)
{
    int equal = tokens_find(source, parameter.first, parameter.last, "=");
    int name = equal == NO_TOKEN ? parameter.last : equal - 1;

    return name > parameter.first && token_is_word(source, name) ? name : NO_TOKEN;
}

/* Frees the list. */
static struct token_range take_item(range_list *items, int position)
{
    struct token_range item = position >= 0 && (size_t)position < items->count ? items->at[position] : no_range;

    free(items->at);
    return item;
}

struct token_range template_lists_parameter(const struct node *definition, int position)
{
    range_list parameters = {0};

    template_lists_parameters(definition, &parameters);
    return take_item(&parameters, position);
}

int template_lists_member(const struct node *class, int position)
{
    const struct source *source = class->source;
    int name = template_lists_name(source, template_lists_parameter(class, position));

    for (int at = class->body + 1; name != NO_TOKEN && at < class->last; at = token_after(source, at))
        if (token_is(source, at + 1, "=") && tokens_equal(source, at + 2, source, name) &&
            token_is(source, at + 3, "; ,"))
            return at;
    return NO_TOKEN;
}

static bool opens_launch(const struct source *source, int at)
{
    return token_is(source, at, "<") && token_is(source, at + 1, "<") && token_is(source, at + 2, "<");
}

struct template_use template_use_at(const struct source *source, int name)
{
    int end = opens_launch(source, name + 1) ? NO_TOKEN : token_angle_end(source, name + 1);

    return (struct template_use){source, name, end == NO_TOKEN ? name : end};
}

void template_uses_find(const struct program *program, const struct node *definition, const char *name,
                        use_list *uses)
{
    VEC_EACH (entry, &program->sources) {
        const struct source *source = *entry;

        for (int at = 0; !source->is_library && at < (int)source->tokens.count; at++)
            if (token_is(source, at, name) && token_at(source, at)->owner != definition)
                VEC_PUSH(uses, template_use_at(source, at));
    }
}

struct token_range template_use_argument(struct template_use use, int position)
{
    range_list arguments = {0};

    template_lists_split(use.source, use.name + 1, use.end, &arguments);
    return take_item(&arguments, position);
}

struct template_use template_use_behind(struct template_use use, int position, const struct node *class)
{
    const struct source *source = use.source;
    const struct node *function = node_outermost(token_at(source, use.name)->owner);
    struct token_range argument = template_use_argument(use, position);
    int at = argument.first;

    for (int alias = use.name; function && at != NO_TOKEN && at == argument.last && alias > function->first;
         alias--)
        if (token_is(source, alias - 1, "using") && tokens_equal(source, alias, source, argument.last))
            at = alias + 2;
    while (token_is(source, at + 1, "::"))
        at += 2;
    return at != NO_TOKEN && tokens_equal(source, at, class->source, class->name) ? template_use_at(source, at)
                                                                                  : (struct template_use){0};
}

static int call_after(const struct source *source, int at)
{
    if (!opens_launch(source, at + 1))
        return token_is(source, at + 1, "(") ? at + 1 : NO_TOKEN;
    for (; token_at(source, at)->kind != TOKEN_END && !token_is(source, at, ";"); at = token_after(source, at))
        if (token_is(source, at, "(") && token_is(source, at - 1, ">") && token_is(source, at - 2, ">") &&
            token_is(source, at - 3, ">"))
            return at;
    return NO_TOKEN;
}

int template_use_call(struct template_use use)
{
    const struct source *source = use.source;
    const struct node *block = node_enclosing(token_at(source, use.name)->owner, NODE_BLOCK);
    int variable = use.name - 2 - token_is(source, use.name - 1, "&"), call = call_after(source, use.end);

    if (call != NO_TOKEN || !block || !token_is(source, variable - 1, "auto") ||
        !token_is(source, variable + 1, "="))
        return call;
    for (int at = use.end; at < block->last; at++) {
        if (!tokens_equal(source, at, source, variable) || !opens_launch(source, at + 1))
            continue;
        if (call != NO_TOKEN)
            return NO_TOKEN;
        call = call_after(source, at);
    }
    return call;
}
