#include "search/remedies/demotion.h"

#include "search/switches.h"

#include <string.h>

/* Every function here returns false when the value must stay a constant. */
struct planner {
    const struct program *program;
    edit_list *edits;
    struct table done; /* by function and position */
};

static bool demote_function(struct planner *planner, const struct node *function, int position);

/* Takes an item out of a template's list, with its comma; the only one goes with the brackets. */
static void remove_item(edit_list *edits, const struct source *source, struct token_range item)
{
    bool is_first = token_is(source, item.first - 1, "<"), is_last = token_is(source, item.last + 1, ">");
    uint32_t from =
        is_first && !is_last ? token_at(source, item.first)->offset : token_end_offset(source, item.first - 2);
    uint32_t to = is_first && !is_last ? token_at(source, item.last + 2)->offset
                                       : token_end_offset(source, item.last + is_first);

    edits_add(edits, source, from, to - from, xstrdup(""));
}

static void append_item(edit_list *edits, const struct source *source, int open, const char *item)
{
    int close = token_at(source, open)->partner;
    AUTO_FREE char *text = xformat("%s%s", close > open + 1 ? ", " : "", item);

    edits_insert_after(edits, source, close - 1, text);
}

/* Code that this configuration skips can't be edited along. */
static bool is_skipped_somewhere(const struct source *source, const char *name, int first_line, int last_line)
{
    VEC_EACH (token, &source->left_out)
        if (token->line >= first_line && token->line <= last_line &&
            bytes_among(source->text + token->offset, token->length, name))
            return true;
    return false;
}

/* The innermost template that has the token among its arguments, within one statement; `source` may be NULL. */
static struct template_use template_around(const struct program *program, const struct source *source, int token)
{
    for (int at = token - 1; at > 0 && !token_is(source, at, "; { }"); at--) {
        struct template_use use =
            token_is_word(source, at) ? template_use_at(source, at) : (struct template_use){0};
        bool is_template = token_lookup(&program->functions, source, at) ||
                           token_lookup(&program->classes, source, at) || token_is(source, use.end + 1, "( :: {");

        if (use.source && use.end > token && is_template)
            return use;
    }
    return (struct template_use){0};
}

static bool pass_on(struct planner *planner, struct template_use use, int token)
{
    const struct node *callee = token_lookup(&planner->program->functions, use.source, use.name);
    int position = 0;

    while (template_use_argument(use, position).last < token &&
           template_use_argument(use, position).last != NO_TOKEN)
        position++;
    return callee && !callee->source->is_library && demote_function(planner, callee, position);
}

static bool is_array_bound(const struct node *statement, int token)
{
    const struct source *source = statement->source;
    int open = tokens_find(source, statement->first, token, "[ = ( .");

    return token_is(source, open, "[") && token_is_word(source, open - 1) && open - 1 > statement->first &&
           token_is_word(source, statement->first) && !token_is(source, statement->first, "return") &&
           !token_is(source, open - 2, "-> ::") && tokens_find(source, open, token, "=") == NO_TOKEN;
}

static void drop_constexpr_of_if(struct planner *planner, const struct node *branch, int token)
{
    const struct source *source = branch->source;

    for (int at = branch->first; at < token; at = token_after(source, at))
        if (token_is(source, at, "constexpr") && token_at(source, at + 1)->partner > token)
            edits_add(planner->edits, source, token_end_offset(source, at - 1),
                      token_end_offset(source, at) - token_end_offset(source, at - 1), xstrdup(""));
}

static bool follow_name(struct planner *planner, const struct node *scope, int from, const char *name);

/* One use of a value that is no longer a constant. */
static bool follow_use(struct planner *planner, const struct source *source, int token)
{
    const struct node *owner = token_at(source, token)->owner;
    struct template_use use = template_around(planner->program, source, token);

    if (use.source)
        return pass_on(planner, use, token);
    if (owner->kind == NODE_BRANCH)
        drop_constexpr_of_if(planner, owner, token);
    if (owner->kind != NODE_STATEMENT)
        return true;
    if (token_is(source, owner->first, "static_assert using typedef case") || is_array_bound(owner, token))
        return false;
    int equal = tokens_find(source, owner->first, token, "=");
    int keyword = tokens_find(source, owner->first, equal, "constexpr const");
    if (keyword == NO_TOKEN)
        return true;
    AUTO_FREE char *derived = tokens_text(source, equal - 1, equal - 1);
    if (token_is(source, keyword, "constexpr"))
        edits_replace(planner->edits, source, keyword - token_is(source, keyword - 1, "static"),
                      keyword + token_is(source, keyword + 1, "static"), "const");
    return follow_name(planner, owner->parent, owner->last + 1, derived);
}

static bool follow_name(struct planner *planner, const struct node *scope, int from, const char *name)
{
    const struct source *source = scope->source;
    struct place lines = node_place(source, scope->first, scope->last);
    AUTO_FREE char *key = xformat("%p %d %s", (const void *)scope, from, name);

    if (table_get(&planner->done, key, strlen(key)))
        return true;
    table_set(&planner->done, key, strlen(key), planner);
    for (int at = from; at < scope->last; at++)
        if (token_is(source, at, name) && !token_is(source, at - 1, ". -> ::") && !follow_use(planner, source, at))
            return false;
    return !is_skipped_somewhere(source, name, lines.first, lines.last);
}

static bool find_uses(const struct planner *planner, const struct node *function, use_list *uses)
{
    AUTO_FREE char *name = node_name(function);

    VEC_EACH (source, &planner->program->sources)
        if (!(*source)->is_library && is_skipped_somewhere(*source, name, 1, (int)(*source)->lines.count))
            return false;
    template_uses_find(planner->program, function, name, uses);
    return uses->count && !function->namesake &&
           token_lookup(&planner->program->functions, function->source, function->name) == function;
}

/* The caller frees it. */
static char *declaration_of(const struct source *source, struct token_range parameter, const char *name)
{
    AUTO_FREE char *type = tokens_text(source, parameter.first + token_is(source, parameter.first, "const"),
                                       template_lists_name(source, parameter) - 1);

    return xformat("const %s %s", type, name);
}

/* Takes the parameter out of the template, and gives its declaration as a variable, which the caller frees. */
static char *remove_parameter(struct planner *planner, const struct node *function, int position)
{
    const struct source *source = function->source;
    struct token_range parameter = template_lists_parameter(function, position);
    int token = template_lists_name(source, parameter);
    AUTO_FREE char *name = token == NO_TOKEN ? NULL : tokens_text(source, token, token);

    if (!name || token_is(source, parameter.first, "typename class template auto") ||
        tokens_find_deep(source, token + 1, function->child->first, name) != NO_TOKEN ||
        !follow_name(planner, function->child, function->child->first, name))
        return NULL;
    if (token_is(source, parameter.first - 1, "<") && token_is(source, parameter.last + 1, ">")) {
        bool may_repeat =
            function->parent || ends_with(source->path, ".cu") ||
            tokens_find(source, function->first, function->name, "static inline __forceinline__") != NO_TOKEN;
        uint32_t from = token_at(source, function->first)->offset;

        edits_add(planner->edits, source, from, token_at(source, parameter.last + 2)->offset - from,
                  xstrdup(may_repeat ? "" : "static "));
    } else {
        remove_item(planner->edits, source, parameter);
    }
    return declaration_of(source, parameter, name);
}

static bool pass_as_argument(struct planner *planner, struct template_use use, struct token_range argument)
{
    int call = template_use_call(use);

    if (call == NO_TOKEN || argument.first == NO_TOKEN)
        return false;
    AUTO_FREE char *value = tokens_text(use.source, argument.first, argument.last);
    append_item(planner->edits, use.source, call, value);
    return true;
}

static bool demote_function(struct planner *planner, const struct node *function, int position)
{
    AUTO_FREE char *key = xformat("%p %d", (const void *)function, position);
    use_list uses = {0};

    if (table_get(&planner->done, key, strlen(key)))
        return true;
    table_set(&planner->done, key, strlen(key), planner);
    AUTO_FREE char *declaration =
        find_uses(planner, function, &uses) ? remove_parameter(planner, function, position) : NULL;
    bool is_possible = declaration != NULL;

    if (is_possible)
        append_item(planner->edits, function->source, function->open, declaration);
    VEC_EACH (use, &uses) {
        struct token_range argument = template_use_argument(*use, position);

        is_possible = is_possible && pass_as_argument(planner, *use, argument);
        if (is_possible)
            remove_item(planner->edits, use->source, argument);
    }
    free(uses.at);
    return is_possible;
}

/* The class keeps the parameter, and the kernel no longer reads it. Nothing else may. */
static char *remove_member(struct planner *planner, const struct node *kernel,
                           const struct template_parameter *parameter)
{
    const struct node *class = parameter->traits, *body = kernel->child;
    const struct source *source = kernel->source;
    struct token_range declared = template_lists_parameter(class, parameter->traits_position);
    int member = template_lists_member(class, parameter->traits_position), mentions = 0;
    AUTO_FREE char *name = member == NO_TOKEN ? NULL : tokens_text(class->source, member, member);
    bool is_possible = name && !token_is(class->source, declared.first, "typename class template");
    use_list uses = {0};

    for (int at = class->first; is_possible && at < class->last; at++)
        mentions += tokens_equal(class->source, at, class->source, member) ||
                    tokens_equal(class->source, at, class->source, member + 2);
    if (is_possible)
        template_uses_find(planner->program, class, name, &uses);
    VEC_EACH (use, &uses) {
        int at = use->name;
        const struct node *owner = token_at(use->source, at)->owner;

        if (!token_is(use->source, at - 1, "::"))
            continue;
        is_possible &= owner && node_contains(body, owner) && token_is(source, at - 2, parameter->declared);
        if (is_possible && token_is(source, at - 3, "=") && token_is(source, at - 4, name) &&
            token_is(source, at + 1, ";")) {
            edits_add(planner->edits, source, token_end_offset(source, owner->first - 1),
                      token_end_offset(source, owner->last) - token_end_offset(source, owner->first - 1),
                      xstrdup(""));
        } else if (is_possible) {
            edits_replace(planner->edits, source, at - 2, at, name);
            is_possible = follow_use(planner, source, at);
        }
    }
    free(uses.at);
    return is_possible && mentions == 3 && follow_name(planner, body, body->first, name)
               ? declaration_of(class->source, declared, name)
               : NULL;
}

/* The test of `if (test) { … true … } else { … false … }`, or of a macro like BOOL_SWITCH. The caller frees it. */
static char *condition_of(const struct program *program, const struct source *source, struct token_range argument,
                          struct token_range *tokens)
{
    int value = argument.first, macro = switches_binding_macro(program, source, value, value);
    const struct node *branch = node_enclosing(token_at(source, value)->owner, NODE_BRANCH);

    if (value != argument.last)
        return NULL;
    if (macro != NO_TOKEN) {
        *tokens = (struct token_range){macro + 2, tokens_find(source, macro + 2, value, ",") - 1};
        return tokens_text(source, tokens->first, tokens->last);
    }
    if (!branch || !token_is(source, branch->first + 1, "(") || !branch->child->next || branch->child->next->next)
        return NULL;
    bool is_first_side = value <= branch->child->last;
    for (int at = (is_first_side ? branch->child : branch->child->next)->first; at < argument.first; at++)
        if (tokens_equal(source, at, source, argument.first) && token_is(source, at + 1, "=") &&
            token_is(source, at + 3, ";"))
            value = at + 2;
    *tokens = (struct token_range){branch->first + 2, token_at(source, branch->first + 1)->partner - 1};
    AUTO_FREE char *test = tokens_text(source, tokens->first, tokens->last);
    return !token_is(source, value, "true false")
               ? NULL
               : xformat(is_first_side == token_is(source, value, "true") ? "%s" : "!(%s)", test);
}

/* The host's test, if the kernel has arguments with the names that it uses. The caller frees it. */
static char *derive(const struct program *program, const struct node *kernel, const struct source *source,
                    struct token_range argument)
{
    struct token_range test;
    AUTO_FREE char *condition = argument.first == NO_TOKEN ? NULL : condition_of(program, source, argument, &test);

    for (int at = condition ? test.first : 0; condition && at <= test.last; at++) {
        AUTO_FREE char *name = tokens_text(source, at, at);

        if (token_is_word(source, at) && !token_is(source, at - 1, ". ->") &&
            !among(name, "nullptr NULL true false") &&
            tokens_find(kernel->source, kernel->open + 1, token_at(kernel->source, kernel->open)->partner, name) ==
                NO_TOKEN)
            return NULL;
    }
    return condition ? xstrdup(condition) : NULL;
}

/* A kernel that is launched through a pointer keeps its signature. */
static bool edit_launches(struct planner *planner, struct demotion *demotion, const struct node *kernel,
                          const struct template_parameter *parameter, const use_list *uses)
{
    bool takes_argument = true;

    VEC_EACH (use, uses)
        takes_argument &= template_use_call(*use) != NO_TOKEN;
    VEC_EACH (use, uses) {
        struct token_range argument = parameter_argument_at(parameter, *use);
        AUTO_FREE char *derivation =
            takes_argument ? NULL : derive(planner->program, kernel, use->source, argument);

        if (takes_argument ? !pass_as_argument(planner, *use, argument)
                           : !derivation || (demotion->derivation && !equals(derivation, demotion->derivation)))
            return false;
        if (derivation && !demotion->derivation)
            demotion->derivation = xstrdup(derivation);
        if (parameter->traits)
            edits_replace(planner->edits, use->source, argument.first, argument.last, parameter->values.at->text);
        else
            remove_item(planner->edits, use->source, argument);
    }
    return true;
}

static void declare_in_body(edit_list *edits, const struct node *body, const char *declaration, const char *value)
{
    const struct source *source = body->source;
    AUTO_FREE char *line =
        xformat("%s    %s = %s;", source_line_end(source, token_at(source, body->first)->line), declaration, value);

    edits_insert_after(edits, source, body->first, line);
}

bool demotion_plan(struct demotion *demotion, const struct node *kernel, const struct template_parameter *parameter,
                   const struct program *program)
{
    struct planner planner = {program, .edits = &demotion->edits};
    use_list uses = {0};

    *demotion = (struct demotion){0};
    bool is_possible =
        find_uses(&planner, kernel, &uses) && edit_launches(&planner, demotion, kernel, parameter, &uses);
    AUTO_FREE char *declaration = !is_possible        ? NULL
                                  : parameter->traits ? remove_member(&planner, kernel, parameter)
                                                      : remove_parameter(&planner, kernel, parameter->position);

    if (declaration && demotion->derivation)
        declare_in_body(&demotion->edits, kernel->child, declaration, demotion->derivation);
    else if (declaration)
        append_item(&demotion->edits, kernel->source, kernel->open, declaration);
    edits_settle(&demotion->edits);
    table_fini(&planner.done);
    free(uses.at);
    return declaration != NULL;
}

void demotion_fini(struct demotion *demotion)
{
    edits_fini(&demotion->edits);
    free(demotion->derivation);
}
