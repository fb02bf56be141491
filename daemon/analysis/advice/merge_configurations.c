#include "advice/merge_configurations.h"

#include "includes/uses.h"
#include "source/conditionals.h"
#include "source/scopes.h"

#include <string.h>

static bool is_conditional(const struct source *source, int token)
{
    return conditionals_around(source, token_at(source, token)->line);
}

bool merge_configurations_has_conditional_code(const struct source *source)
{
    for (int at = 0; source->branches.count && at < source->code_count; at++)
        if (is_conditional(source, at))
            return true;
    return false;
}

static bool has_static_local(const struct node *function)
{
    const struct source *source = function->source;

    for (int at = function->body; at < function->last; at++)
        if (token_is(source, at, "static thread_local") && !token_is(source, at + 1, "const constexpr"))
            return true;
    return false;
}

/* The name of a variable that each file has for itself, or of such a function with one inside; or NO_TOKEN. */
static int name_of_state(const struct node *node, const scope_list *scopes)
{
    const struct source *source = node->source;
    int name =
        node->parent || node->kind == NODE_MACRO || node->kind == NODE_CLASS ? NO_TOKEN : uses_first_name(node);

    if (name == NO_TOKEN ||
        (tokens_find(source, node->first, name, "static") == NO_TOKEN && !scopes_around(scopes, name)->is_unnamed))
        return NO_TOKEN;
    bool is_state = node->kind == NODE_FUNCTION
                        ? has_static_local(node)
                        : node->name == NO_TOKEN && tokens_find(source, node->first, name,
                                                                "const constexpr using typedef enum") == NO_TOKEN;
    return is_state ? name : NO_TOKEN;
}

static const struct header_state *state_of(struct catalog *catalog, const char *path, struct header_states *known)
{
    size_t index = table_get_index_or(&known->by_path, path, strlen(path), known->all.count);
    const struct program *program = index == known->all.count ? catalog_program(catalog, path) : NULL;
    struct header_state state = {.has_conditional_variable = program && conditionals_hold_static_variable(program)};
    AUTO_SCOPES scope_list scopes = {0};

    if (index < known->all.count)
        return &known->all.at[index];
    if (program)
        scopes_read(program->sources.at[0], &scopes);
    for (size_t i = 0; program && i < program->nodes.count; i++) {
        const struct node *node = program->nodes.at[i];
        int name = name_of_state(node, &scopes);

        if (name != NO_TOKEN)
            strings_add_owned(&state.names, tokens_text(node->source, name, name));
    }
    table_set_index(&known->by_path, path, strlen(path), (int)index);
    VEC_PUSH(&known->all, state);
    return &known->all.at[index];
}

/* A macro that may register something, a constructor's arguments, a call in the value, or a type that is a class.
 */
static bool may_run_code(const struct program *program, const struct node *declaration)
{
    const struct source *source = declaration->source;
    int first = declaration->first, value = tokens_find(source, first, declaration->last, "= { ;");

    if (tokens_find(source, first, value,
                    "extern typedef using template enum struct class namespace static_assert constexpr __device__ "
                    "__constant__") != NO_TOKEN)
        return false;
    if (declaration->name != NO_TOKEN)
        return declaration->name == first || token_at(source, declaration->open + 1)->kind == TOKEN_NUMBER ||
               token_at(source, declaration->open + 1)->kind == TOKEN_LITERAL;
    for (int at = first; at <= declaration->last; at++) {
        bool is_class = at < value && (token_is(source, at, "< ::") || token_lookup(&program->classes, source, at));

        if ((is_class && tokens_find(source, at, value, "*") == NO_TOKEN) ||
            (at > value && token_is_word(source, at) && token_is(source, at + 1, "(") &&
             !token_is(source, at, "sizeof")))
            return true;
    }
    return false;
}

void merge_configurations_read(struct catalog *catalog, const struct compile *compile, struct header_states *known,
                               struct other_configurations *other)
{
    const struct program *program = catalog_program(catalog, compile->job.source);
    const struct source *source = program->sources.at[0];
    struct table words = {0};

    VEC_EACH (node, &program->nodes)
        if ((*node)->kind == NODE_DECLARATION && !(*node)->parent && is_conditional(source, (*node)->first))
            other->has_initialisers |= may_run_code(program, *node);
    for (int at = 0; source->branches.count && at < source->code_count; at++)
        if (token_is_word(source, at) && is_conditional(source, at))
            table_set(&words, token_text(source, at), token_at(source, at)->length, &words);
    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        if (equals(*path, source->path))
            continue;
        const struct header_state *state = state_of(catalog, *path, known);
        if (state->has_conditional_variable)
            strings_add(&other->headers, *path);
        VEC_EACH (name, &state->names)
            if (table_get(&words, *name, strlen(*name)))
                strings_add(&other->names, *name);
    }
    table_fini(&words);
}

void other_configurations_fini(struct other_configurations *other)
{
    strings_fini(&other->headers);
    strings_fini(&other->names);
}

void header_states_fini(struct header_states *known)
{
    VEC_EACH (state, &known->all)
        strings_fini(&state->names);
    free(known->all.at);
    table_fini(&known->by_path);
}
