#include "source/conditionals.h"

#include <string.h>

/* An inner branch ends before the one around it, so it comes first. */
const struct branch *conditionals_around(const struct source *source, int line)
{
    VEC_EACH (branch, &source->branches)
        if (line > branch->first_line && line < branch->last_line)
            return branch;
    return NULL;
}

int conditionals_line_outside(const struct source *source, int line)
{
    for (const struct branch *branch; (branch = conditionals_around(source, line));)
        line = branch->if_line;
    return line;
}

bool conditionals_divide(const struct source *source, int first_line, int last_line)
{
    VEC_EACH (branch, &source->branches)
        if ((branch->first_line >= first_line && branch->first_line <= last_line) ||
            (branch->last_line >= first_line && branch->last_line <= last_line))
            return true;
    return false;
}

static bool is_in_directive(const struct source *source, int line)
{
    for (size_t length;; line--) {
        const char *text = source_line(source, line, &length);

        if (text[strspn(text, " \t")] == '#')
            return true;
        text = line > 1 ? source_line(source, line - 1, &length) : NULL;
        if (!text || !length || text[length - 1] != '\\')
            return false;
    }
}

static bool is_inside_node(const struct source *source, uint32_t offset)
{
    int next = 0;

    for (int high = source->code_count; next < high;) {
        int middle = (next + high) / 2;

        if (token_at(source, middle)->offset < offset)
            next = middle + 1;
        else
            high = middle;
    }
    const struct node *owner = next < source->code_count ? token_at(source, next)->owner : NULL;
    return owner && node_outermost(owner)->first < next;
}

static bool skips_own_include(const struct source *source)
{
    VEC_EACH (branch, &source->branches) {
        for (int line = branch->first_line + 1; source->line_order && line < branch->last_line; line++) {
            size_t length;
            const char *text = source_line(source, line, &length);

            if (!source->line_order[line] && memmem(text, length, "include \"", strlen("include \"")))
                return true;
        }
    }
    return false;
}

/* Skipped code isn't parsed, so all counts that lies outside functions and classes. */
bool conditionals_skip_variable(const struct source *source)
{
    VEC_EACH (token, &source->left_out)
        if (token->kind != TOKEN_END && !is_in_directive(source, token->line) &&
            !is_inside_node(source, token->offset))
            return true;
    return skips_own_include(source);
}

bool conditionals_hold_static_variable(const struct program *program)
{
    VEC_EACH (entry, &program->nodes) {
        const struct node *node = *entry;
        const struct source *source = node->source;
        int end = tokens_find(source, node->first, node->last, "( = ; [ {");

        if (node->kind == NODE_DECLARATION && !node->parent && end != NO_TOKEN && !token_is(source, end, "(") &&
            conditionals_around(source, token_at(source, node->first)->line) &&
            tokens_find(source, node->first, end, "static") != NO_TOKEN &&
            tokens_find(source, node->first, end, "const constexpr") == NO_TOKEN)
            return true;
    }
    return false;
}

/* The names that a value depends on, found by their spelling alone. */
struct dependence {
    struct table names;
    bool has_grown;
};

static void add_names(struct dependence *dependence, const struct source *source, int first, int last)
{
    for (int at = first; at <= last; at++) {
        if (token_is_word(source, at) && !token_lookup(&dependence->names, source, at)) {
            table_set(&dependence->names, token_text(source, at), token_at(source, at)->length, dependence);
            dependence->has_grown = true;
        }
    }
}

/* The last token of what defines the name at `at` as a constant, a type or a function, or NO_TOKEN. */
static int end_of_definition(const struct source *source, int at)
{
    const struct node *owner = token_at(source, at)->owner;
    bool is_declared =
        token_is(source, at + 1, "= {") && (token_is_word(source, at - 1) || token_is(source, at - 1, "> & , {"));

    if (owner && owner->name == at && (owner->kind == NODE_FUNCTION || owner->kind == NODE_CLASS))
        return owner->kind == NODE_CLASS || tokens_find(source, owner->first, at, "constexpr consteval") != NO_TOKEN
                   ? owner->last
                   : NO_TOKEN;
    if (owner && token_is(source, at + 1, ";") && token_is(source, owner->first, "typedef"))
        return at;
    if (!is_declared)
        return NO_TOKEN;
    int end = at + 1;
    while (token_at(source, end)->kind != TOKEN_END && !token_is(source, end, "; }"))
        end = token_after(source, end);
    return end;
}

static bool is_conditional(const struct source *source, int first, int last)
{
    int line = token_at(source, first)->line;

    return conditionals_around(source, line) || conditionals_divide(source, line, token_last_line(source, last));
}

/* Then the name is a constant only for some of the classes that a template may be given. */
static bool is_variable_member(const struct source *source, int name)
{
    const struct node *owner = token_at(source, name)->owner;
    int first = name;

    while (first > 0 && !token_is(source, first - 1, "; { } :"))
        first--;
    return owner && !node_enclosing(owner, NODE_FUNCTION) && node_enclosing(owner, NODE_CLASS) &&
           tokens_find(source, first, name, "static") != NO_TOKEN &&
           tokens_find(source, first, name, "const constexpr") == NO_TOKEN;
}

/* Adds what the file's definitions of the names depend on. Returns whether an #if chooses one of those. */
static bool follow_definitions(struct dependence *dependence, const struct source *source)
{
    VEC_EACH (name, &source->macros) {
        int last = *name;

        if (!token_lookup(&dependence->names, source, *name))
            continue;
        if (conditionals_around(source, token_at(source, *name)->line))
            return true;
        while (token_at(source, last + 1)->kind != TOKEN_END)
            last++;
        add_names(dependence, source, *name, last);
    }
    for (int at = 0; at < source->code_count; at++) {
        int last = token_is_word(source, at) && token_lookup(&dependence->names, source, at)
                       ? end_of_definition(source, at)
                       : NO_TOKEN;
        const struct node *owner = token_at(source, at)->owner;

        if (last != NO_TOKEN && (is_conditional(source, at, last) || is_variable_member(source, at)))
            return true;
        /* Of a class, only the members that are named count. */
        if (last != NO_TOKEN && !(owner && owner->kind == NODE_CLASS && owner->name == at))
            add_names(dependence, source, last == at && owner ? owner->first : at, last);
    }
    return false;
}

static bool names_any(const struct dependence *dependence, const struct strings *names)
{
    VEC_EACH (name, names)
        if (table_get(&dependence->names, *name, strlen(*name)))
            return true;
    return false;
}

bool conditionals_choose_value(const struct program *program, const struct strings *defined,
                               const struct source *source, int first, int last)
{
    struct dependence dependence = {0};
    AUTO_STRINGS struct strings built_in = {0};
    bool is_chosen = conditionals_divide(source, token_at(source, first)->line, token_last_line(source, last));

    add_names(&dependence, source, first, last);
    while (!is_chosen && dependence.has_grown) {
        dependence.has_grown = false;
        VEC_EACH (other, &program->sources)
            is_chosen |= !(*other)->is_library && follow_definitions(&dependence, *other);
    }
    strings_add_split(
        &built_in,
        "__CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ CUDART_VERSION CUDA_VERSION",
        ' ');
    is_chosen |= names_any(&dependence, defined) || names_any(&dependence, &built_in);
    table_fini(&dependence.names);
    return is_chosen;
}
