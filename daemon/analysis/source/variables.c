#include "source/variables.h"

#define NOT_TYPES "return else case goto do new delete throw sizeof"
#define AFTER_NAME "= ; , ) [ { ( :"

static const struct variable none = {.name = NO_TOKEN, .parameter = -1};

struct span variable_list_item(const struct source *source, int open, int position)
{
    int close = token_at(source, open)->partner, first = open + 1;

    for (int at = first; at <= close; at = token_after(source, at)) {
        at = token_skip_angles(source, at);
        if (at != close && !token_is(source, at, ","))
            continue;
        if (position-- == 0)
            return (struct span){first, at - 1};
        first = at + 1;
    }
    return (struct span){close, close - 1};
}

/* The bracket or semicolon that the token follows at its own depth, or the token before its node. */
static int opening_of(const struct node *owner, int at)
{
    const struct source *source = owner->source;

    for (at--; at >= owner->first && !token_is(source, at, "( [ { ;"); at--)
        if (token_at(source, at)->partner < at)
            at = token_at(source, at)->partner;
    return at;
}

/* The first name that the tokens from `first` on declare; NO_TOKEN when they are an expression. */
static int first_declared(const struct source *source, int first)
{
    int words = 0, at = first;

    for (; token_is_word(source, at) || (words && token_is(source, at, ":: * & && <")); at++) {
        if (token_is(source, at, NOT_TYPES) ||
            (token_is(source, at, "<") && token_angle_end(source, at) == NO_TOKEN))
            return NO_TOKEN;
        words += token_is_word(source, at) && !token_is(source, at - 1, "::");
        at = token_skip_angles(source, at);
    }
    return words > 1 && token_is_word(source, at - 1) && token_is(source, at, AFTER_NAME) ? at - 1 : NO_TOKEN;
}

static int count_dimensions(const struct source *source, int name)
{
    int count = 0;

    for (int at = name + 1; token_is(source, at, "["); at = token_after(source, at))
        count++;
    return count;
}

/* The token before the stars, ampersands and qualifiers that lead to a name. */
static int before_declarator(const struct source *source, int name)
{
    int at = name - 1;

    while (token_is(source, at, "* & && const __restrict__ __restrict"))
        at--;
    return at;
}

struct variable variable_declared_at(const struct source *source, int name)
{
    const struct node *owner = token_at(source, name)->owner;

    if (!owner || !token_is_word(source, name) || !token_is(source, name + 1, AFTER_NAME))
        return none;
    int open = opening_of(owner, name), before = before_declarator(source, name);
    bool is_own = owner->kind == NODE_FUNCTION && open == owner->open;
    bool is_parameter = is_own || (token_is(source, open, "(") && token_is(source, open - 1, "] __device__"));
    struct variable variable = {.name = name, .first = open + 1, .parameter = is_own ? 0 : -1};

    if (!is_parameter && !token_is(source, open - 1, "for if") &&
        (open >= owner->first || owner->kind != NODE_STATEMENT))
        return none;
    for (int at = open + 1; is_parameter && at < name; at = token_after(source, token_skip_angles(source, at))) {
        if (token_is(source, at, ",")) {
            variable.first = at + 1;
            variable.parameter += is_own;
        }
    }
    int leader = first_declared(source, variable.first);
    if (leader == NO_TOKEN || (leader != name && (name < leader || !token_is(source, before, ","))))
        return none;
    int type = before_declarator(source, leader);
    variable.is_reference = tokens_find(source, before, name, "& &&") != NO_TOKEN;
    variable.is_pointer =
        tokens_find(source, before, name, "*") != NO_TOKEN || (is_parameter && token_is(source, name + 1, "["));
    variable.dimensions = is_parameter ? 0 : count_dimensions(source, name);
    variable.is_number = !variable.is_reference && !variable.is_pointer && token_is(source, type, NUMBER_TYPES);
    variable.is_shared =
        tokens_find(source, variable.first, leader, "static extern volatile __shared__") != NO_TOKEN;
    return variable;
}

static bool is_in_scope(const struct source *source, struct variable variable, int use)
{
    const struct node *owner = token_at(source, variable.name)->owner;
    bool is_statement = owner->kind == NODE_STATEMENT && variable.first == owner->first && owner->parent;

    return use <= (is_statement ? owner->parent : owner)->last;
}

struct variable variable_find(const struct node *function, int use)
{
    for (int at = use; function && at > function->open; at--) {
        if (!tokens_equal(function->source, at, function->source, use))
            continue;
        struct variable variable = variable_declared_at(function->source, at);
        if (variable.name != NO_TOKEN && is_in_scope(function->source, variable, use))
            return variable;
    }
    return none;
}

int variable_member_dimensions(const struct program *program, const struct source *source, int name)
{
    int fewest = -1;

    VEC_EACH (entry, &program->nodes) {
        const struct node *node = *entry;
        const struct source *home = node->source;

        if (node->kind != NODE_DECLARATION || node->name != NO_TOKEN)
            continue;
        for (int at = node->first; at < node->last; at = token_after(home, at)) {
            if (!tokens_equal(home, at, source, name) || !token_is(home, at + 1, AFTER_NAME))
                continue;
            bool is_elsewhere = node->parent ? token_is(home, at - 1, "& &&") ||
                                                   tokens_find(home, node->first, at, "static") != NO_TOKEN
                                             : !token_is(source, name - 1, ". ->");
            if (is_elsewhere)
                return -1;
            if (node->parent && (fewest < 0 || count_dimensions(home, at) < fewest))
                fewest = count_dimensions(home, at);
        }
    }
    /* The toolkit's vector types aren't among the sources. */
    return fewest < 0 && token_is(source, name - 1, ". ->") && token_is(source, name, "x y z w") ? 0 : fewest;
}
