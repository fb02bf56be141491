#include "search/safety.h"

#include "source/effects.h"
#include "source/macros.h"
#include "source/program.h"

static struct stretch stretch_in(const struct program *program, const struct node *node)
{
    return (struct stretch){
        .program = program, .source = node->source, .function = node_enclosing(node, NODE_FUNCTION)};
}

/* A macro may use a name that its own use doesn't show. */
static bool mentions(const struct program *program, const struct node *node, const char *name)
{
    for (int at = node->first; at <= node->last; at++)
        if (macros_mention(program, node->source, at, name))
            return true;
    return false;
}

/* What is written from `first` to the end of the statement `last`, but by that one's own assignment. */
static reach writes_until(struct stretch *stretch, int first, const struct node *last)
{
    int store =
        last->kind == NODE_STATEMENT ? tokens_find(last->source, last->first, last->last, ASSIGNMENTS) : NO_TOKEN;
    bool is_alone = store != NO_TOKEN && tokens_find(last->source, last->first, last->last, ",") == NO_TOKEN &&
                    variable_declared_at(last->source, store - 1).name == NO_TOKEN &&
                    !(stretch->watched && tokens_equal(last->source, last->first, last->source, stretch->watched));

    stretch->last_store = is_alone ? store : 0;
    return effects_of(stretch, (struct span){first, last->last});
}

/*
 * What is written while the variable at `name` is in use, from `first` on and through the statements that begin
 * with `statement`. It is in use until it is last named, or to the end if something may have kept its address.
 */
static reach writes_while_used(struct stretch stretch, int name, int first, const struct node *statement)
{
    AUTO_FREE char *word = tokens_text(stretch.source, name, name);
    const struct node *last_use = statement, *last = statement;

    if (!statement || !stretch.function)
        return REACH_ANYWHERE;
    for (const struct node *node = statement; node; node = node->next) {
        last_use = mentions(stretch.program, node, word) ? node : last_use;
        last = node;
    }
    stretch.watched = name;
    reach writes = writes_until(&stretch, first, last_use);
    bool stores_address = stretch.last_store && token_is(stretch.source, stretch.last_store + 1, "& [");
    if (stretch.last_store && last_use != last)
        effects_locate(&stretch, (struct span){last_use->first, stretch.last_store - 1}, 0);
    return writes || stretch.may_keep_address || stores_address ? writes_until(&stretch, first, last) : writes;
}

/* Whether `check` holds for every mention of the function's name, apart from definitions and prototypes. */
static bool every_use(const struct program *program, const struct node *function,
                      bool (*check)(struct stretch caller, int name, const void *data), const void *data)
{
    if (token_is(function->source, function->name, "operator"))
        return false;
    VEC_EACH (entry, &program->sources) {
        const struct source *source = *entry;

        for (int at = 0; at < (int)source->tokens.count && !source->is_ptx; at++) {
            const struct node *owner = token_at(source, at)->owner;

            if (!owner || owner->name == at || !tokens_equal(source, at, function->source, function->name))
                continue;
            struct stretch caller = stretch_in(program, owner);
            bool is_variable =
                !token_is(source, at - 1, ". -> ::") && variable_find(caller.function, at).name != NO_TOKEN;
            if (!is_variable && (!caller.function || !check(caller, at, data)))
                return false;
        }
    }
    return true;
}

/* An override whose header changes would silently stop being one. */
static bool may_be_virtual(const struct program *program, const struct node *function)
{
    VEC_EACH (entry, &program->nodes) {
        const struct node *other = *entry;

        if (other->parent && other->parent->kind == NODE_CLASS && other->name != NO_TOKEN &&
            tokens_equal(other->source, other->name, function->source, function->name) &&
            tokens_find(other->source, other->first, other->name, "virtual") != NO_TOKEN)
            return true;
    }
    return false;
}

struct callee {
    const struct node *function;
    int copied; /* the position of the parameter */
    reach writes;
};

/* Two objects are apart when one is a variable of the caller's, and the other is another or was there before. */
static bool passes_them_apart(struct stretch caller, int name, const void *data)
{
    const struct callee *callee = data;
    const struct source *source = caller.source;

    if (!token_is(source, name + 1, "(") ||
        tokens_find_deep(source, name, token_at(source, name + 1)->partner, "?") != NO_TOKEN)
        return false;
    reach original = effects_locate(&caller, variable_list_item(source, name + 1, callee->copied), 0);
    caller.watched = original ? 0 : caller.root;
    for (reach part = REACH_THIS; part <= callee->writes; part <<= 1) {
        reach written = callee->writes & part ? effects_locate_argument(&caller, name, callee->function, part) : 0;

        if (((original | written) & REACH_ANYWHERE) || (original && written))
            return false;
    }
    return true;
}

bool safety_of_parameter(const struct program *program, const struct node *body, int name)
{
    struct stretch stretch = stretch_in(program, body);
    struct variable copy = variable_declared_at(body->source, name);
    const struct node *function = stretch.function;

    if (copy.name == NO_TOKEN || !function)
        return false;
    stretch.born = copy.parameter < 0 ? body->first : 0;
    /* The type's constructors and destructor, and the initialisers of a constructor's members. */
    struct stretch header = stretch;
    reach writes = effects_of(&header, (struct span){copy.first, name});
    if (copy.parameter < 0)
        return !writes && !writes_while_used(stretch, name, body->first, body->child);
    writes |= writes_while_used(stretch, name, token_after(body->source, function->open), body->child);
    return !(writes & REACH_ANYWHERE) && !may_be_virtual(program, function) &&
           (!writes ||
            every_use(program, function, passes_them_apart, &(struct callee){function, copy.parameter, writes}));
}

/* What is written through one of these parameters is read through no other. */
static reach restricted_parameters(const struct node *function)
{
    reach restricted = 0;

    for (int position = 0; position < MOST_REACHED_PARAMETERS; position++) {
        struct span item = variable_list_item(function->source, function->open, position);

        if (tokens_find(function->source, item.first, item.last, "__restrict__ __restrict") != NO_TOKEN)
            restricted |= REACH_PARAMETER(position);
    }
    return restricted;
}

bool safety_of_copy(const struct program *program, const struct node *statement, int name)
{
    struct stretch stretch = stretch_in(program, statement), value = stretch;

    stretch.born = statement->first;
    if (!stretch.function || effects_of(&value, (struct span){statement->first, name}))
        return false;
    reach original = effects_locate(&value, (struct span){name + 2, statement->last - 1}, 0);
    reach apart = original & REACH_ANYWHERE ? 0
                  : original                ? restricted_parameters(stretch.function) & ~original
                                            : ~(reach)REACH_ANYWHERE;
    return !(writes_while_used(stretch, name, statement->last, statement->next) & ~apart);
}

/* Whether a value that could hold the lambda leaves the function, or the lambda around the statement. */
static bool may_return_closure(const struct node *function, const struct node *statement)
{
    const struct source *source = statement->source;
    int type = function->name - (token_is(source, function->name - 1, "::") ? 3 : 1);

    if (token_is(source, type, NUMBER_TYPES " void") && !node_enclosing(statement->parent, NODE_STATEMENT))
        return false;
    for (const struct node *node = statement; node; node = node->next)
        if (node == statement ? token_is(source, node->first, "return")
                              : tokens_find_deep(source, node->first, node->last, "return") != NO_TOKEN)
            return true;
    return false;
}

bool safety_of_capture(const struct program *program, const struct node *statement, int open)
{
    const struct source *source = statement->source;
    struct stretch stretch = stretch_in(program, statement);
    int equal = tokens_find(source, statement->first, open, "=");
    struct variable holder = variable_declared_at(source, equal - 1);

    stretch.born = statement->first;
    stretch.numbers_count = tokens_find(source, open + 1, token_at(source, open)->partner, "=") != NO_TOKEN;
    if (tokens_find(source, token_at(source, open)->partner, statement->child->first, "mutable") != NO_TOKEN ||
        may_return_closure(stretch.function, statement) || holder.is_shared)
        return false;
    if (holder.name != NO_TOKEN && !holder.is_number)
        return !effects_of(&(struct stretch){program, source, stretch.function, .born = stretch.born,
                                             .numbers_count = stretch.numbers_count},
                           (struct span){open, statement->last}) &&
               !writes_while_used(stretch, holder.name, statement->last, statement->next);
    /* What it is assigned to could keep it, unless that is a number or an element. */
    if (equal != NO_TOKEN && !token_is(source, equal - 1, "]") &&
        !variable_find(stretch.function, equal - 1).is_number)
        return false;
    return equal + 1 != open && !writes_until(&stretch, statement->first, statement);
}

static bool leaves_result_alone(struct stretch caller, int name, const void *data)
{
    const struct source *source = caller.source;
    const struct node *user = token_at(source, name)->owner;
    int equal = user->kind == NODE_STATEMENT ? tokens_find(source, user->first, name, "=") : NO_TOKEN;
    struct variable holder = variable_declared_at(source, equal - 1);
    int close = token_at(source, name + 1)->partner;

    (void)data;
    caller.born = user->first;
    if (!token_is(source, name + 1, "(") || tokens_find(source, user->first, name, "decltype") != NO_TOKEN ||
        tokens_find(source, caller.function->first, caller.function->body, "decltype") != NO_TOKEN)
        return false;
    if (holder.name == NO_TOKEN || holder.is_number)
        return !writes_until(&caller, user->first, user);
    if (!holder.is_reference && close + 1 == user->last && tokens_find_deep(source, equal, name, "( {") == NO_TOKEN)
        return true; /* The caller makes its own copy at once. */
    /* A reference into a temporary would dangle. */
    return tokens_find_deep(source, equal, name, "( {") == NO_TOKEN &&
           tokens_find_deep(source, name + 2, close, "( {") == NO_TOKEN &&
           !writes_while_used(caller, holder.name, user->last, user->next);
}

/* With a constructor that converts, what is returned may be a temporary and not the stored object. */
static bool may_convert(const struct program *program, const struct node *function)
{
    for (const struct node *maker = token_lookup(&program->functions, function->source, function->name - 1); maker;
         maker = maker->namesake) {
        struct span first = variable_list_item(maker->source, maker->open, 0),
                    second = variable_list_item(maker->source, maker->open, 1);

        if (first.first <= first.last && second.first > second.last &&
            tokens_find(maker->source, maker->first, maker->name, "explicit") == NO_TOKEN)
            return true;
    }
    return false;
}

bool safety_of_result(const struct program *program, const struct node *function)
{
    const struct source *source = function->source;

    for (int at = function->body; at < function->last; at++) {
        if (!token_is(source, at, "return"))
            continue;
        struct variable root = variable_find(function, at + 1 + token_is(source, at + 1, "*"));
        if (root.name != NO_TOKEN && (root.parameter < 0 || !(root.is_pointer || root.is_reference)))
            return false;
    }
    return !may_convert(program, function) && !may_be_virtual(program, function) &&
           every_use(program, function, leaves_result_alone, NULL);
}

/* Whether the mention of a table at `use` takes the value of one element, or its size. */
static bool only_reads(const struct program *program, const struct source *source, int use, int dimensions)
{
    int at = use + 1, before = use - 1;

    while (token_is(source, before, "("))
        before--;
    if (token_is(source, before, "sizeof"))
        return true;
    if (token_is(source, before, ":") && token_is(source, at, ")"))
        return dimensions == 1 && variable_declared_at(source, before - 1).is_number;
    while (token_is(source, at, "[") || (token_is(source, at, ".") && dimensions == 0)) {
        bool is_member = token_is(source, at, ".");

        dimensions = is_member ? variable_member_dimensions(program, source, at + 1) : dimensions - 1;
        at = is_member ? at + 2 : token_after(source, at);
    }
    while (token_is(source, at, ")"))
        at++;
    bool is_masked = token_at(source, before - 1)->kind == TOKEN_NUMBER || token_is(source, before - 1, "]");
    return dimensions == 0 && !effects_is_store(source, at) && !token_is(source, before, "++ --") &&
           !(token_is(source, before, "&") && !is_masked) &&
           !(token_is(source, before, ") >") && token_is(source, before - 1, "&")) &&
           !(token_is(source, before, "=") && variable_declared_at(source, before - 1).is_reference);
}

/* A static table is filled once. Only in device code does the compiler refuse values that aren't constant. */
static bool has_constant_values(const struct program *program, const struct node *statement, int brace)
{
    const struct source *source = statement->source;
    bool is_checked = program_is_device_code(program, statement) && !node_enclosing(statement, NODE_MACRO);

    for (int at = brace; at < statement->last && !is_checked; at++)
        if (token_is_word(source, at) && !token_is(source, at, "true false"))
            return false;
    return true;
}

bool safety_of_table(const struct program *program, const struct node *statement, int brace)
{
    const struct source *source = statement->source;
    struct variable table = variable_declared_at(source, tokens_find(source, statement->first, brace, "[ = {") - 1);

    if (table.name == NO_TOKEN || table.is_shared || !node_enclosing(statement, NODE_FUNCTION) ||
        !has_constant_values(program, statement, brace))
        return false;
    if (!table.is_pointer && tokens_find(source, statement->first, table.name, "const constexpr") != NO_TOKEN)
        return true;
    AUTO_FREE char *name = tokens_text(source, table.name, table.name);
    for (int at = statement->last; at <= statement->parent->last; at++)
        if (macros_mention(program, source, at, name) && !token_is(source, at - 1, ". ->") &&
            !(token_is(source, at, name) && only_reads(program, source, at, table.dimensions)))
            return false;
    return true;
}
