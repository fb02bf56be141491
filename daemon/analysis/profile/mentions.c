#include "profile/mentions.h"

#include <string.h>

void mentions_init(struct mentions *mentions, const struct program *program)
{
    *mentions = (struct mentions){.program = program};
    for (size_t i = program->sources.count; i-- > 0;) { /* so that the source's come first */
        const struct source *source = program->sources.at[i];

        for (int at = (int)source->tokens.count; !source->is_library && at-- > 0;) {
            const struct token *token = token_at(source, at);
            bool is_defined = token->owner && token->owner->name == at && token->owner->kind != NODE_DECLARATION;

            if (token->kind != TOKEN_WORD || is_defined)
                continue;
            VEC_PUSH(&mentions->all,
                     (struct mention){source, at,
                                      table_get_index(&mentions->first, token_text(source, at), token->length)});
            table_set_index(&mentions->first, token_text(source, at), token->length, (int)mentions->all.count - 1);
        }
    }
}

void mentions_fini(struct mentions *mentions)
{
    table_fini(&mentions->first);
    free(mentions->all.at);
}

/* Its last part and the one before, which may be NULL. They point into `parts`. */
static void split_name(const char *name, struct strings *parts, const char **last, const char **owner)
{
    AUTO_FREE char *bare = xstrndup(name, strcspn(name, "(<"));

    strings_add_split(parts, bare, ':');
    *last = parts->count ? parts->at[parts->count - 1] : "";
    *owner = parts->count > 1 ? parts->at[parts->count - 2] : NULL;
}

/* Of several, the class's, or else the longest: the others tend to be a recursion's end. */
static const struct node *own_among(const struct table *table, const char *name, const struct node *class)
{
    const struct node *found = NULL;

    for (const struct node *node = name ? table_get(table, name, strlen(name)) : NULL; node; node = node->namesake)
        if (!node->source->is_library &&
            (!found ||
             (class ? node_contains(class, node) : node->last - node->first > found->last - found->first)))
            found = node;
    return found;
}

const struct node *mentions_definition(const struct mentions *mentions, const char *name)
{
    const struct program *program = mentions->program;
    AUTO_STRINGS struct strings parts = {0};
    const char *last, *owner;

    split_name(name, &parts, &last, &owner);
    const struct node *class = own_among(&program->classes, owner, NULL);
    const struct node *function =
        own_among(&program->functions, starts_with(last, "operator") ? "operator" : last, class);
    if (starts_with(last, "operator") && class && !(function && node_contains(class, function)))
        return class;
    return function                                   ? function
           : own_among(&program->classes, last, NULL) ? own_among(&program->classes, last, NULL)
                                                      : class;
}

/* How sure it is that this is a use of `word` in `owner`; 0 for none. */
static int fitness(const struct mention *mention, const char *owner, const struct node *scope)
{
    const struct source *source = mention->source;
    int at = mention->token;

    if (scope && (source != scope->source || at < scope->first || at > scope->last))
        return 0;
    if (token_is(source, at - 1, "::") && owner && token_is(source, at - 2, owner))
        return 3;
    return token_is(source, at + 1, "< ( { ::") ? 2 : token_is(source, at - 1, "::");
}

static struct place find_word(const struct mentions *mentions, const char *word, const char *owner,
                              const struct node *scope, size_t ordinal)
{
    VEC(const struct mention *) fittest = {0};
    struct place place = {0};
    int best = 1;

    for (int i = table_get_index(&mentions->first, word, strlen(word)); i >= 0; i = mentions->all.at[i].next) {
        int fit = fitness(&mentions->all.at[i], owner, scope);

        fittest.count *= fit <= best;
        best = fit > best ? fit : best;
        if (fit == best)
            VEC_PUSH(&fittest, &mentions->all.at[i]);
    }
    if (fittest.count) {
        const struct mention *mention = fittest.at[ordinal % fittest.count];

        place = node_place(mention->source, mention->token, mention->token);
    }
    free(fittest.at);
    return place;
}

struct place mentions_find(const struct mentions *mentions, const char *name, const struct node *scope,
                           size_t ordinal)
{
    AUTO_STRINGS struct strings parts = {0};
    const char *last, *owner;

    split_name(name, &parts, &last, &owner);
    return starts_with(last, "operator") ? (struct place){0} : find_word(mentions, last, owner, scope, ordinal);
}
