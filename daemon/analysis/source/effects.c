#include "source/effects.h"

#include "source/macros.h"

enum { MOST_DEPTH = 24, MOST_TOKENS = 50000 };

#define KEYWORDS \
    "if else for while do switch case return sizeof alignof alignas decltype noexcept constexpr static_assert " \
    "static_cast reinterpret_cast void auto const _Pragma __align__ __device__ assert"
#define OPAQUE_WORDS "asm __asm__ __asm volatile goto new delete throw const_cast"
/* The toolkit's functions that write nothing. Each also stands for its forms with "__" before it and "f" after. */
#define PURE_FUNCTIONS \
    "min max umin umax abs labs llabs fabs fmin fmax fma fmod fdim fdivide sqrt rsqrt cbrt rcbrt hypot pow exp " \
    "exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi asin acos atan atan2 sinh cosh tanh asinh " \
    "acosh atanh erf erfc erfinv normcdf lgamma tgamma floor ceil trunc round lround rint lrint nearbyint " \
    "copysign ldexp saturate clamp isnan isinf isfinite signbit ldg popc popcll clz clzll ffs ffsll brev mulhi " \
    "umulhi mul24 umul24 byte_perm frcp_rn fsqrt_rn frsqrt_rn fadd_rn fmul_rn fdiv_rn fmaf_rn float_as_int " \
    "int_as_float float_as_uint uint_as_float float2int_rn float2int_rd half2float float2half make_float2 " \
    "make_float3 make_float4 make_double2 make_double3 make_int2 make_int3 make_int4 make_uint2 make_uint3 " \
    "make_uint4 printf"

/* What a function writes to, and which of its parameters it calls. */
struct summary {
    reach writes, calls;
};

/* One question, with the functions that it has been through. */
struct walk {
    struct table known; /* by node: an index into `summaries` */
    VEC(struct summary) summaries;
    int depth, tokens;
};

static struct summary scan(struct walk *walk, struct stretch *stretch, struct span code);

static bool is_name(const struct source *source, int at)
{
    return token_is_word(source, at) && !token_is(source, at, KEYWORDS);
}

static bool is_method(const struct node *function)
{
    return function && (function->parent || token_is(function->source, function->name - 1, "::"));
}

static reach reach_of_parameter(int position)
{
    return position >= 0 && position < MOST_REACHED_PARAMETERS ? REACH_PARAMETER(position) : REACH_ANYWHERE;
}

static bool is_reassigned(const struct node *function, int name)
{
    for (int at = function->body; at < function->last; at++)
        if (tokens_equal(function->source, at, function->source, name) && token_is(function->source, at + 1, "=") &&
            !token_is(function->source, at - 1, "* . ->"))
            return true;
    return false;
}

static reach locate_referent(struct stretch *stretch, int name)
{
    const struct source *source = stretch->source;
    int end = tokens_find(source, name, stretch->function->last, "; , )");

    if (!token_is(source, name + 1, "= :") || end == NO_TOKEN)
        return REACH_ANYWHERE;
    for (int at = name + 2; at < end; at++)
        if (tokens_equal(source, at, source, name))
            return REACH_ANYWHERE;
    return effects_locate(stretch, (struct span){name + 2, end - 1}, token_is(source, name + 1, ":"));
}

/* An alias or a macro may hide the ampersand. */
static bool may_be_reference(const struct stretch *stretch, struct variable variable)
{
    for (int at = variable.first; at < variable.name; at++) {
        const struct constant *alias = token_lookup(&stretch->program->aliases, stretch->source, at);

        if (alias ? tokens_find(alias->source, alias->first, alias->last, "& &&") != NO_TOKEN
                  : token_is_word(stretch->source, at) &&
                        macros_mention(stretch->program, stretch->source, at, "& &&"))
            return true;
    }
    return false;
}

/* `pointers` is how many are followed from the variable itself. */
static reach locate_variable(struct stretch *stretch, struct variable variable, int pointers)
{
    stretch->root = variable.name;
    if (variable.name == stretch->watched || variable.is_shared || may_be_reference(stretch, variable))
        return REACH_ANYWHERE;
    if (pointers > 0)
        return pointers == 1 && variable.is_pointer && !variable.is_reference &&
                       !is_reassigned(stretch->function, variable.name)
                   ? reach_of_parameter(variable.parameter)
                   : REACH_ANYWHERE;
    if (variable.is_reference)
        return variable.parameter >= 0 ? reach_of_parameter(variable.parameter)
                                       : locate_referent(stretch, variable.name);
    stretch->may_keep_address |= !variable.is_number;
    return variable.name < stretch->born && (!variable.is_number || stretch->numbers_count) ? REACH_ANYWHERE : 0;
}

/* Moves `at` past the subscripts and any arrow after a name, and returns how many pointers they follow. */
static int follow(const struct source *source, int *at, int last, int dimensions, int pointers_at_end)
{
    int count = 0;

    for (++*at; *at <= last && token_is(source, *at, "["); *at = token_after(source, *at))
        count++;
    count += *at > last ? pointers_at_end : token_is(source, *at, "->");
    return count - dimensions;
}

reach effects_locate(struct stretch *stretch, struct span expression, int pointers)
{
    const struct source *source = stretch->source;
    int at = expression.first, last = expression.last, question = tokens_find(source, at, last, "?");
    int colon = question == NO_TOKEN ? NO_TOKEN : tokens_find(source, question, last, ":");

    if (last - at > MOST_DEPTH * MOST_DEPTH)
        return REACH_ANYWHERE;
    if (colon != NO_TOKEN)
        return effects_locate(stretch, (struct span){question + 1, colon - 1}, pointers) |
               effects_locate(stretch, (struct span){colon + 1, last}, pointers);
    for (; token_is(source, at, "* &"); at++)
        pointers += token_is(source, at, "*") ? 1 : -1;
    if (token_is(source, at, "(") && token_at(source, at)->partner == last)
        return effects_locate(stretch, (struct span){at + 1, last - 1}, pointers);
    if (at > last || !token_is_word(source, at) || !stretch->function)
        return REACH_ANYWHERE;
    struct variable variable = variable_find(stretch->function, at);
    bool is_this = token_is(source, at, "this"), is_member = variable.name == NO_TOKEN && !is_this;
    int dimensions = is_member ? variable_member_dimensions(stretch->program, source, at) : variable.dimensions;
    int followed = follow(source, &at, last, dimensions, pointers);

    while (at <= last) {
        int member =
            token_is(source, at, ". ->") ? variable_member_dimensions(stretch->program, source, at + 1) : -1;

        at++;
        if (member < 0 || follow(source, &at, last, member, pointers) > 0)
            return REACH_ANYWHERE;
    }
    if (variable.name != NO_TOKEN)
        return locate_variable(stretch, variable, followed);
    return is_method(stretch->function) && dimensions >= 0 && followed <= is_this ? REACH_THIS : REACH_ANYWHERE;
}

/* Where the chain of names, members and subscripts that ends at `last` begins. */
static int start_of_operand(const struct source *source, int last)
{
    for (int at = last;; at--) {
        bool is_group = token_is(source, at, "] )");

        at = is_group ? token_at(source, at)->partner : at;
        if (token_is(source, at - 1, ". -> ::"))
            at--;
        else if (!is_group || !(is_name(source, at - 1) || token_is(source, at - 1, "] ) >")))
            return at;
    }
}

static int end_of_operand(const struct source *source, int at)
{
    while (token_is(source, at, "*"))
        at++;
    for (at = token_after(source, at); token_is(source, at, ". -> :: [ (");)
        at = token_is(source, at, "[ (") ? token_after(source, at) : at + 2;
    return at - 1;
}

bool effects_is_store(const struct source *source, int at)
{
    /* A shift is two tokens. */
    return token_is(source, at, ASSIGNMENTS " ++ --") ||
           (token_is(source, at, "< >") && token_is(source, at + 1, "<= >=") &&
            token_text(source, at)[0] == token_text(source, at)[1]);
}

static reach locate_store(struct stretch *stretch, int at)
{
    const struct source *source = stretch->source;
    bool is_step = token_is(source, at, "++ --");

    if (is_step && (token_is_word(source, at + 1) || token_is(source, at + 1, "(") ||
                    (token_is(source, at + 1, "*") && !is_name(source, at - 1) && !token_is(source, at - 1, "]"))))
        return effects_locate(stretch, (struct span){at + 1, end_of_operand(source, at + 1)}, 0);
    int first = start_of_operand(source, at - 1);
    if (token_is(source, at - 1, "[") || variable_declared_at(source, first).name != NO_TOKEN)
        return 0;
    while (!is_step && token_is(source, first - 1, "*"))
        first--;
    /* After a cast, it could be anything. */
    if (token_is(source, first - 1, ")") && token_is(source, first - 2, "* &"))
        return REACH_ANYWHERE;
    return effects_locate(stretch, (struct span){first, at - 1}, 0);
}

static int open_of_call(const struct source *source, int name)
{
    int open = token_is(source, name + 1, "<") ? token_skip_angles(source, name + 1) + 1 : name + 1;

    return token_is(source, open, "(") ? open : NO_TOKEN;
}

static bool is_constructor(const struct program *program, const struct node *function)
{
    return token_lookup(&program->classes, function->source, function->name);
}

reach effects_locate_argument(struct stretch *stretch, int name, const struct node *callee, reach part)
{
    const struct source *source = stretch->source;
    int open = open_of_call(source, name);

    if (part == REACH_THIS && is_constructor(stretch->program, callee))
        return 0;
    if (open == NO_TOKEN || part == REACH_ANYWHERE)
        return REACH_ANYWHERE;
    if (part == REACH_THIS && !token_is(source, name - 1, ". ->"))
        return is_method(stretch->function) ? REACH_THIS : REACH_ANYWHERE;
    if (part == REACH_THIS)
        return effects_locate(stretch, (struct span){start_of_operand(source, name - 2), name - 2},
                              token_is(source, name - 1, "->"));
    int position = __builtin_ctzll(part / REACH_PARAMETER(0));
    struct span parameter = variable_list_item(callee->source, callee->open, position);
    return effects_locate(stretch, variable_list_item(source, open, position),
                          tokens_find(callee->source, parameter.first, parameter.last, "* [") != NO_TOKEN);
}

/* What a function could write by its header. It stands in for a function's summary within its own recursion. */
static struct summary summary_by_header(const struct node *function)
{
    const struct source *source = function->source;
    bool is_const = token_is(source, token_after(source, function->open), "const");
    struct summary summary = {.writes = function->parent && !is_const ? REACH_THIS : 0};

    for (int position = 0; position < MOST_REACHED_PARAMETERS; position++) {
        struct span item = variable_list_item(source, function->open, position);

        if (tokens_find(source, item.first, item.last, "* & && [") != NO_TOKEN &&
            !token_is(source, item.first, "const"))
            summary.writes |= REACH_PARAMETER(position);
    }
    return token_is(source, function->name, "operator") ? (struct summary){0} : summary;
}

/* Of a function or a macro. */
static struct summary summarise(struct walk *walk, const struct program *program, const struct node *node)
{
    uintptr_t key = (uintptr_t)node;
    int index = table_get_index(&walk->known, &key, sizeof(key));
    bool is_macro = node->kind == NODE_MACRO;
    struct stretch body = {.program = program, .source = node->source, .function = is_macro ? NULL : node};

    if (index >= 0 && walk->summaries.at)
        return walk->summaries.at[index];
    index = (int)walk->summaries.count;
    table_set_index(&walk->known, &key, sizeof(key), index);
    VEC_PUSH(&walk->summaries, is_macro ? (struct summary){0} : summary_by_header(node));
    struct summary summary =
        scan(walk, &body, (struct span){is_macro ? node->body : token_after(node->source, node->open), node->last});
    walk->summaries.at[index] = summary;
    return summary;
}

static void add(struct summary *to, struct summary more)
{
    to->writes |= more.writes;
    to->calls |= more.calls;
}

/* Calling a variable is understood when it is a lambda of this function's, or a parameter. */
static struct summary scan_callable(struct walk *walk, struct stretch *stretch, int name)
{
    const struct source *source = stretch->source;
    struct variable variable = variable_find(stretch->function, name);

    if (variable.parameter >= 0 && variable.parameter < MOST_REACHED_PARAMETERS)
        return (struct summary){.calls = REACH_PARAMETER(variable.parameter)};
    if (variable.name == NO_TOKEN || !token_is(source, variable.name + 1, "=") ||
        !token_is(source, variable.name + 2, "["))
        return (struct summary){.writes = REACH_ANYWHERE};
    return scan(walk, stretch, (struct span){variable.name + 2, token_at(source, variable.name)->owner->last});
}

static struct summary scan_call(struct walk *walk, struct stretch *stretch, int name, const struct node *callee)
{
    const struct source *source = stretch->source;
    struct summary inner = summarise(walk, stretch->program, callee), outer = {0};
    int open = open_of_call(source, name);

    for (reach part = 1; part <= inner.writes; part <<= 1)
        if (inner.writes & part)
            outer.writes |= effects_locate_argument(stretch, name, callee, part);
    for (int position = 0; position < MOST_REACHED_PARAMETERS; position++) {
        if (!(inner.calls & REACH_PARAMETER(position)))
            continue;
        struct span argument = variable_list_item(source, open, position);
        if (open != NO_TOKEN && argument.first == argument.last)
            add(&outer, scan_callable(walk, stretch, argument.first));
        else if (open == NO_TOKEN || !token_is(source, argument.first, "[")) /* A lambda is read where it stands. */
            outer.writes |= REACH_ANYWHERE;
    }
    return outer;
}

static bool is_pure_function(const struct source *source, int name)
{
    const char *text = token_text(source, name);
    size_t length = token_at(source, name)->length, skipped = length > 2 && starts_with(text, "__") ? 2 : 0;

    return !token_is(source, name - 1, ". ->") &&
           (bytes_among(text + skipped, length - skipped, PURE_FUNCTIONS) ||
            (text[length - 1] == 'f' && bytes_among(text + skipped, length - skipped - 1, PURE_FUNCTIONS)));
}

static bool is_type(const struct stretch *stretch, int name)
{
    const struct source *source = stretch->source;

    for (const struct node *node = stretch->function; node; node = node->parent)
        for (int at = node->first; at < node->name; at++)
            if (token_is(source, at, "class typename") && tokens_equal(source, at + 1, source, name))
                return true;
    return token_is(source, name, NUMBER_TYPES) || token_lookup(&stretch->program->classes, source, name) ||
           token_lookup(&stretch->program->aliases, source, name);
}

static struct summary scan_name(struct walk *walk, struct stretch *stretch, int name)
{
    const struct source *source = stretch->source;
    const struct node *function = stretch->function, *macro = macros_find(stretch->program, source, name);
    const struct node *callee = token_lookup(&stretch->program->functions, source, name);
    struct variable declared = variable_declared_at(source, name);
    bool is_call = open_of_call(source, name) != NO_TOKEN;
    bool initialises_member = function && name < function->body && token_is(source, name - 1, ": ,");
    struct summary summary = {0};

    if (macro)
        return summarise(walk, stretch->program, macro);
    stretch->may_keep_address |= declared.name != NO_TOKEN && !declared.is_number;
    if (declared.name != NO_TOKEN || initialises_member ||
        (!is_call && !(callee && is_constructor(stretch->program, callee))))
        return summary;
    if (is_call && !token_is(source, name - 1, ". -> ::") && variable_find(function, name).name != NO_TOKEN)
        return scan_callable(walk, stretch, name);
    if (token_is(source, name - 1, "::") && token_is(source, name - 2, "std thrust cub"))
        callee = NULL;
    if (!callee && !is_pure_function(source, name) && !is_type(stretch, name))
        summary.writes = REACH_ANYWHERE;
    for (; callee; callee = callee->namesake)
        add(&summary, scan_call(walk, stretch, name, callee));
    return summary;
}

/* Types aren't known, so a mark may be any overload of it. An assignment's may write to its left side. */
static reach scan_overloads(struct walk *walk, const struct stretch *stretch, int mark)
{
    bool is_store = effects_is_store(stretch->source, mark);

    for (const struct node *overload = table_get(&stretch->program->functions, "operator", sizeof("operator") - 1);
         overload && !token_is(stretch->source, mark, "("); overload = overload->namesake) {
        if (!tokens_equal(overload->source, overload->name + 1, stretch->source, mark))
            continue;
        struct summary summary = summarise(walk, stretch->program, overload);
        reach left = !is_store ? 0 : overload->parent ? REACH_THIS : REACH_PARAMETER(0);
        if (mark == stretch->last_store || summary.calls || (summary.writes & ~left))
            return REACH_ANYWHERE;
    }
    return 0;
}

/* A kernel's launch, or a call of what an expression gives. */
static bool is_opaque_call(const struct source *source, int at)
{
    if (token_is(source, at, "<"))
        return starts_with(token_text(source, at), "<<<");
    if (!token_is(source, at, "(") || !token_is(source, at - 1, "] ) }"))
        return false;
    int open = token_at(source, at - 1)->partner;
    if (token_is(source, open, "{"))
        return is_name(source, open - 1) || token_is(source, open - 1, ">");
    if (token_is(source, open, "["))
        return is_name(source, open - 1) || token_is(source, open - 1, "] )");
    return !token_is(source, open - 1, "if for while constexpr") && !token_is(source, at - 2, NUMBER_TYPES " *");
}

static struct summary scan(struct walk *walk, struct stretch *stretch, struct span code)
{
    const struct source *source = stretch->source;
    struct summary summary = {0};

    walk->tokens += code.last - code.first + 1;
    if (++walk->depth > MOST_DEPTH || walk->tokens > MOST_TOKENS)
        summary.writes = REACH_ANYWHERE;
    for (int at = code.first; at <= code.last && !(summary.writes & REACH_ANYWHERE); at++) {
        if (token_is(source, at, OPAQUE_WORDS) || is_opaque_call(source, at))
            summary.writes |= REACH_ANYWHERE;
        else if (is_name(source, at))
            add(&summary, scan_name(walk, stretch, at));
        else if (token_at(source, at)->kind == TOKEN_MARK)
            summary.writes |= scan_overloads(walk, stretch, at);
        if (effects_is_store(source, at) && at != stretch->last_store)
            summary.writes |= locate_store(stretch, at);
    }
    walk->depth--;
    return summary;
}

reach effects_of(struct stretch *stretch, struct span code)
{
    struct walk walk = {0};
    struct summary summary = scan(&walk, stretch, code);

    table_fini(&walk.known);
    free(walk.summaries.at);
    return summary.calls ? REACH_ANYWHERE : summary.writes;
}
