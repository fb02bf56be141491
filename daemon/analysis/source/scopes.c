#include "source/scopes.h"

/* `keyword` is followed by any names and attributes, and then by the brace. */
static struct scope read_scope(const struct source *source, int keyword, int open, const scope_list *scopes)
{
    const struct scope *outer = scopes_around(scopes, keyword);
    struct text name = {0};

    text_puts(&name, outer->name);
    size_t known = name.length;
    for (int at = keyword + 1; at < open; at = token_after(source, at))
        if (token_is_word(source, at) && !token_is(source, at, "inline") && !token_is(source, at + 1, "("))
            text_printf(&name, "%.*s::", (int)token_at(source, at)->length, token_text(source, at));
    bool is_unnamed = outer->is_unnamed || name.length == known;
    return (struct scope){open, token_at(source, open)->partner, text_take(&name), is_unnamed,
                          (size_t)(outer - scopes->at)};
}

void scopes_read(const struct source *source, scope_list *scopes)
{
    int keyword = NO_TOKEN;

    VEC_PUSH(scopes, (struct scope){NO_TOKEN, source->code_count, .name = xstrdup("")});
    for (int at = 0; at < source->code_count; at++) {
        if (token_at(source, at)->owner) {
            keyword = NO_TOKEN;
        } else if (token_is(source, at, "namespace")) {
            keyword = at;
        } else if (keyword != NO_TOKEN && token_is(source, at, "{")) {
            VEC_PUSH(scopes, read_scope(source, keyword, at, scopes));
            keyword = NO_TOKEN;
        }
    }
}

const struct scope *scopes_around(const scope_list *scopes, int token)
{
    size_t last_begun = 0;

    for (size_t end = scopes->count; last_begun + 1 < end;) {
        size_t middle = (last_begun + end) / 2;

        *(scopes->at[middle].open < token ? &last_begun : &end) = middle;
    }
    while (last_begun && scopes->at[last_begun].close < token)
        last_begun = scopes->at[last_begun].outer;
    return &scopes->at[last_begun];
}

void scopes_fini(scope_list *scopes)
{
    VEC_EACH (scope, scopes)
        free(scope->name);
    free(scopes->at);
}
