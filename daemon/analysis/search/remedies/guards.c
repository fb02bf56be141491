#include "search/remedies/guards.h"

#include "source/conditionals.h"
#include "source/template_lists.h"

#include <string.h>

/* The caller frees it. `holder` is the type that the kernel is given. */
static char *member_of(const struct template_parameter *parameter, const char *holder)
{
    const struct source *source = parameter->traits->source;
    int member = template_lists_member(parameter->traits, parameter->traits_position);
    AUTO_FREE char *name = tokens_text(source, member, member);

    return xformat("%s%s::%s", token_is(source, member - 1, "using") ? "typename " : "", holder, name);
}

/* How the parameter's value is spelled where the kernel is named, or NULL if it is deduced. The caller frees it. */
static char *spelling_at(struct template_use use, const struct template_parameter *parameter)
{
    struct token_range argument = parameter_argument_at(parameter, use),
                       holder = template_use_argument(use, parameter->position);

    if (argument.first != NO_TOKEN)
        return tokens_text(use.source, argument.first, argument.last);
    AUTO_FREE char *type = holder.first == NO_TOKEN ? NULL : tokens_text(use.source, holder.first, holder.last);
    return type ? member_of(parameter, type) : NULL;
}

/* "" where no kernel of this use goes, and NULL where that can't be said. The caller frees it. */
static char *condition_at(const struct omission *omission, struct template_use use)
{
    AUTO_STRINGS struct strings spellings = {0};

    VEC_EACH (term, &omission->terms) {
        char *spelling = spelling_at(use, term->parameter);

        if (!spelling)
            return NULL;
        strings_add_owned(&spellings, spelling);
    }
    return omission_condition(omission, &spellings);
}

static bool launches(const struct source *source, int first, int last)
{
    for (int at = first; at <= last; at++)
        if (starts_with(token_text(source, at), "<<<") || starts_with(token_text(source, at), "cudaLaunch"))
            return true;
    return false;
}

/*
 * The statement of a launch, or from one that only names the kernel to the end of its block. Where no launch
 * follows, a program may name kernels that it never runs, as in a table, and must not fail for that.
 */
static bool find_range(struct template_use use, struct guard *guard)
{
    const struct source *source = use.source;
    const struct node *statement = token_at(source, use.name)->owner;

    if (!statement || statement->kind != NODE_STATEMENT || !token_is(source, statement->last, ";"))
        return false;
    bool stands_alone = launches(source, statement->first, statement->last) &&
                        tokens_find(source, statement->first, use.name, "=") == NO_TOKEN;
    if (!stands_alone && (!statement->parent || statement->parent->kind != NODE_BLOCK))
        return false;
    *guard = (struct guard){GUARD_LAUNCHES, source, statement->first,
                            .last = stands_alone ? statement->last : statement->parent->last - 1};
    return launches(source, guard->first, guard->last) &&
           tokens_find(source, guard->first, guard->last, "case default") == NO_TOKEN;
}

/* Each end of a guard must be there in every configuration that has the other. */
static bool is_in_one_branch(const struct guard *guard)
{
    const struct branch *first = conditionals_around(guard->source, token_at(guard->source, guard->first)->line);
    int end = guard->last + token_is(guard->source, guard->last + 1, "}");

    return first == conditionals_around(guard->source, token_at(guard->source, end)->line);
}

static bool holds(const struct guard *guard, struct template_use use)
{
    return guard->source == use.source && guard->first <= use.name && use.name <= guard->last;
}

/* A function that this compile doesn't instantiate is left alone. */
static bool is_compiled(const struct omission *omission, struct template_use use)
{
    const struct node *outer = node_outermost(token_at(use.source, use.name)->owner);
    struct place lines = outer ? node_place(use.source, outer->first, outer->last) : (struct place){0};

    VEC_EACH (kernel, &omission->instances)
        if (chains_pass_through((*kernel)->chain, lines))
            return true;
    return outer && outer->kind == NODE_MACRO;
}

static bool add_to_uses(guard_list *found, const struct omission *omission, const use_list *uses)
{
    VEC_EACH (use, uses) {
        const struct guard *open = found->count ? &found->at[found->count - 1] : NULL;
        AUTO_FREE char *condition = is_compiled(omission, *use) ? condition_at(omission, *use) : xstrdup("");
        struct guard guard;

        if (open && holds(open, *use)) {
            if (!equals(condition, open->condition))
                return false;
        } else if (!equals(condition, "")) {
            if (!condition || !find_range(*use, &guard) || !is_in_one_branch(&guard) ||
                (use > uses->at && holds(&guard, use[-1])))
                return false;
            guard.condition = xstrdup(condition);
            VEC_PUSH(found, guard);
        }
    }
    return found->count > 0;
}

/* A companion may be launched within another kernel's guard. */
static bool is_guarded(const guard_list *guards, const struct guard *inner)
{
    VEC_EACH (guard, guards)
        if (guard->source == inner->source && guard->first <= inner->first && inner->last <= guard->last &&
            equals(guard->condition, inner->condition))
            return true;
    return false;
}

bool guards_add_to_launches(guard_list *guards, const struct omission *omission, const struct program *program)
{
    guard_list found = {0};
    use_list uses = {0};

    /* A kernel that is no template is compiled whether or not anything launches it. */
    if (omission->instances.at[0]->chain->parameters.count) {
        AUTO_FREE char *name = chains_kernel_name(omission->instances.at[0]->chain);

        template_uses_find(program, omission->kernel, name, &uses);
    }
    bool covers_all = add_to_uses(&found, omission, &uses);
    VEC_EACH (guard, &found) {
        if (covers_all && !is_guarded(guards, guard)) {
            VEC_PUSH(guards, *guard);
            guard->condition = NULL;
        }
    }
    guards_fini(&found);
    free(uses.at);
    return covers_all;
}

bool guards_add_to_kernel(guard_list *guards, const struct omission *omission)
{
    const struct node *body = omission->kernel->child;
    AUTO_STRINGS struct strings spellings = {0};

    if (body->last <= body->first + 1)
        return false;
    VEC_EACH (term, &omission->terms) {
        const struct template_parameter *parameter = term->parameter;

        strings_add_owned(&spellings, parameter->traits ? member_of(parameter, parameter->declared)
                                                        : xstrdup(parameter->declared));
    }
    VEC_PUSH(guards, (struct guard){GUARD_KERNEL, body->source, body->first + 1, body->last - 1,
                                    omission_condition(omission, &spellings)});
    return true;
}

static const char *macro_suffix(enum guard_side side)
{
    return side == GUARD_KERNEL ? "_KERNEL" : "_LAUNCH";
}

static char *indent_of(const struct source *source, int token)
{
    const char *line = source->text + source->lines.at[token_at(source, token)->line - 1];

    return xstrndup(line, strspn(line, " \t"));
}

/* A guard of several lines gets lines of its own, except in a macro's text. */
static void edit_guard(const struct guard *guard, const char *name, edit_list *edits)
{
    const struct source *source = guard->source;
    int line = token_at(source, guard->first)->line, brace = guard->last + 1;
    bool ends_block =
        token_is(source, brace, "}") && token_at(source, brace)->line > token_last_line(source, guard->last);
    bool has_lines = ends_block && guard->first < source->code_count && token_at(source, guard->last)->line > line;
    AUTO_FREE char *indent = indent_of(source, guard->first);
    AUTO_FREE char *gap = has_lines ? xformat("%s%s", source_line_end(source, line), indent) : xstrdup(" ");
    AUTO_FREE char *head = xformat("%s%s(%s) {", name, macro_suffix(guard->side), guard->condition);
    AUTO_FREE char *opening =
        xformat("%s%s", guard->side == GUARD_KERNEL ? gap : head, guard->side == GUARD_KERNEL ? head : gap);
    AUTO_FREE char *closing = xformat("%s}", indent);

    /* A kernel may begin with an #if or a pragma, which must stay inside. */
    if (guard->side == GUARD_KERNEL)
        edits_insert_after(edits, source, guard->first - 1, opening);
    else
        edits_insert_before(edits, source, guard->first, opening);
    if (has_lines)
        edits_add_line(edits, source, token_at(source, brace)->line, closing);
    else if (token_is(source, brace, "}") &&
             (guard->side == GUARD_KERNEL || conditionals_divide(source, line, token_at(source, brace)->line)))
        edits_insert_before(edits, source, brace, "} ");
    else
        edits_insert_after(edits, source, guard->last, " }");
}

/* The last line before the offset that is outside all declarations and namespaces, so that few lines move. */
static int line_for_definitions(const struct source *source, uint32_t offset)
{
    int line = source_line_at(source, offset), first_line = source->code_count ? token_at(source, 0)->line : line;

    line = first_line < line ? first_line : line;
    for (int at = 0; at < source->code_count; at = token_after(source, at)) {
        int last = token_after(source, at) - 1;
        const struct node *owner = node_outermost(token_at(source, last)->owner);

        if (token_at(source, last)->offset >= offset)
            break;
        if (token_is(source, last, "; }") && (!owner || owner->last == last) &&
            token_at(source, last + 1)->line > token_at(source, last)->line)
            line = token_at(source, last)->line + 1;
    }
    return conditionals_line_outside(source, line);
}

/* A guard in a macro's text needs its definition before that macro's. */
static uint32_t start_of(const struct guard *guard)
{
    const struct node *macro = node_enclosing(token_at(guard->source, guard->first)->owner, NODE_MACRO);

    return token_at(guard->source, macro ? macro->first : guard->first)->offset;
}

/* Outside a template, CUDA 13 warns of each kernel in a discarded branch that it has no definition. */
static bool draws_warning(const struct guard *guard)
{
    const struct node *outer = node_outermost(token_at(guard->source, guard->first)->owner);

    return guard->side == GUARD_LAUNCHES && !token_is(guard->source, outer->first, "template");
}

static void define_macros(const guard_list *guards, const struct source *source, const char *name, edit_list *edits)
{
    static const char *const failures[][2] = {
        [GUARD_LAUNCHES] = {"std::fprintf(stderr, ", "std::abort();"}, [GUARD_KERNEL] = {"printf(", "__trap();"}};
    AUTO_TEXT struct text on = {0}, off = {0};
    bool has_side[COUNT(failures)] = {false};
    uint32_t offset = UINT32_MAX;
    bool warns = false;

    VEC_EACH (guard, guards) {
        warns |= guard->source == source && draws_warning(guard);
        has_side[guard->side] |= guard->source == source;
        offset = guard->source == source && start_of(guard) < offset ? start_of(guard) : offset;
    }
    text_puts(&on, warns ? "#pragma nv_diag_suppress 20280\n" : "");
    for (enum guard_side side = 0; side < COUNT(failures); side++) {
        if (!has_side[side])
            continue;
        text_printf(&on,
                    "#define %s%s(...) \\\n    if constexpr (__VA_ARGS__) { \\\n"
                    "        %s\"%%s:%%d: %s left this kernel out of the build\\n\", __FILE__, __LINE__); \\\n"
                    "        %s \\\n    } else\n",
                    name, macro_suffix(side), failures[side][0], name, failures[side][1]);
        text_printf(&off, "#define %s%s(...)\n", name, macro_suffix(side));
    }
    int line = line_for_definitions(source, offset);
    AUTO_FREE char *text =
        xformat("\n// For a faster build, -D%s leaves out the kernels that the conditions below name.\n"
                "#ifdef %s\n#include <cstdio>\n#include <cstdlib>\n#include <type_traits>\n%s#else\n%s#endif",
                name, name, on.data, off.data);
    edits_add_lines(edits, source, line, text);
}

/* Guards that end together insert the same text at one place, which a change would take for a single edit. */
static void join_insertions(edit_list *edits)
{
    size_t kept = 0;

    VEC_EACH (edit, edits) {
        struct edit *last = kept ? &edits->at[kept - 1] : NULL;

        if (!last || last->source != edit->source || last->offset != edit->offset) {
            edits->at[kept++] = *edit;
            continue;
        }
        AUTO_FREE char *first = last->text, *second = edit->text;
        last->text = xformat("%s%s", first, second);
    }
    edits->count = kept;
}

void guards_edit(const guard_list *guards, const char *name, edit_list *edits)
{
    VEC_EACH (guard, guards) {
        const struct guard *first = guards->at;

        while (first->source != guard->source)
            first++;
        if (first == guard)
            define_macros(guards, guard->source, name, edits);
    }
    VEC_EACH (guard, guards)
        edit_guard(guard, name, edits);
    edits_settle(edits);
    join_insertions(edits);
}

void guards_fini(guard_list *guards)
{
    VEC_EACH (guard, guards)
        free(guard->condition);
    free(guards->at);
    *guards = (guard_list){0};
}
