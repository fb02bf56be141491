#include "search/constant_branches.h"

#include "source/conditionals.h"

#include <string.h>

/* A parameter or variable of the function, or of a lambda in it, that isn't constexpr. */
static bool is_run_time(const struct node *function, int use)
{
    const struct source *source = function->source;

    for (int at = function->open; at < use; at++) {
        const struct node *owner = token_at(source, at)->owner;
        bool is_declared = tokens_equal(source, at, source, use) && token_is(source, at + 1, "= ; , ) [ { :") &&
                           (token_is_word(source, at - 1) || token_is(source, at - 1, "* & > &&")) &&
                           !token_is(source, at - 1, "return case else auto using");

        if (is_declared &&
            (owner == function || tokens_find(source, owner->first, at, "constexpr typedef") == NO_TOKEN))
            return true;
    }
    return false;
}

/* Whether the tokens may be constant, and may differ from one instantiation to the next. */
static bool looks_constant(const struct node *function, int first, int last)
{
    const struct source *source = function->source;
    bool has_name = false;

    for (int at = first; at <= last; at++) {
        if (token_is(source, at, "-> = this") ||
            (token_is_word(source, at) && !token_is(source, at - 1, ":: .") && is_run_time(function, at)))
            return false;
        has_name |= token_is_word(source, at);
    }
    return has_name;
}

static void add_if(const struct node *branch, const struct node *function, int keyword,
                   constant_branch_list *branches)
{
    const struct source *source = branch->source;
    int open = keyword + 1, close = token_at(source, open)->partner, split = NO_TOKEN;
    bool can_split = !branch->child->next && tokens_find(source, open + 1, close, "|| ? or") == NO_TOKEN;

    if (!token_is(source, open, "("))
        return;
    for (int at = open; can_split && (at = tokens_find(source, at + 1, close - 1, "&&")) != NO_TOKEN;)
        split = looks_constant(function, open + 1, at - 1) ? at : split;
    bool is_constant = looks_constant(function, open + 1, close - 1);
    if (is_constant || split != NO_TOKEN)
        VEC_PUSH(branches, (struct constant_branch){source, keyword, is_constant ? NO_TOKEN : split, branch->last});
}

static void add_branch(const struct node *branch, constant_branch_list *branches)
{
    const struct node *function = node_enclosing(branch, NODE_FUNCTION);
    int from = branch->first;

    NODE_EACH_CHILD (side, branch) {
        int keyword = tokens_find(branch->source, from, side->first - 1, "if");

        if (function && keyword != NO_TOKEN)
            add_if(branch, function, keyword, branches);
        from = side->last + 1;
    }
}

/* A line of a macro's call stands for all the lines of its arguments. */
static struct place lines_of(const struct step *step)
{
    const struct node *node = node_on_line(step->place.source, step->place.first);

    return node && node->kind == NODE_STATEMENT && node->child ? node_place(node->source, node->first, node->last)
                                                               : step->place;
}

static bool overlaps(struct place a, struct place b)
{
    return a.source == b.source && a.first <= b.last && b.first <= a.last;
}

static void drop_configured(const struct subject *subject, constant_branch_list *branches)
{
    AUTO_STRINGS struct strings defined = {0};
    size_t kept = 0;

    VEC_EACH (argument, &subject->command->arguments)
        if (equals(argument->name, "-D"))
            strings_add_owned(&defined, xstrndup(argument->value, strcspn(argument->value, "=(")));
    VEC_EACH (branch, branches) {
        int last =
            branch->split == NO_TOKEN ? token_at(branch->source, branch->keyword + 1)->partner : branch->split;

        if (!conditionals_choose_value(&subject->program, &defined, branch->source, branch->keyword + 1, last))
            branches->at[kept++] = *branch;
    }
    branches->count = kept;
}

void constant_branches_find(const struct family *family, const struct subject *subject,
                            constant_branch_list *branches)
{
    VEC(struct place) lines = {0};
    struct table known = {0};

    VEC_EACH (kernel, &family->kernels) {
        VEC_EACH (step, &(*kernel)->chain->steps) {
            uintptr_t key[] = {(uintptr_t)step->place.source, (uintptr_t)step->place.first};

            if (!table_get(&known, key, sizeof(key)))
                VEC_PUSH(&lines, lines_of(step));
            table_set(&known, key, sizeof(key), &known);
        }
    }
    VEC_EACH (entry, &subject->program.nodes) {
        const struct node *node = *entry;
        bool is_passed = false;

        if (node->kind != NODE_BRANCH || node->source->is_library || !node->child ||
            node_enclosing(node, NODE_MACRO))
            continue;
        VEC_EACH (line, &lines)
            is_passed |= overlaps(*line, node_place(node->source, node->first, node->last));
        if (is_passed)
            add_branch(node, branches);
    }
    drop_configured(subject, branches);
    free(lines.at);
    table_fini(&known);
}

struct place constant_branches_place(const struct constant_branch *branch)
{
    return node_place(branch->source, branch->keyword, branch->last);
}

bool constant_branches_guard(const struct constant_branch *branch, const struct part *kernel)
{
    VEC_EACH (step, &kernel->chain->steps)
        if (overlaps(lines_of(step), constant_branches_place(branch)))
            return true;
    return false;
}

void constant_branches_edit(const struct constant_branch *branch, edit_list *edits)
{
    const struct source *source = branch->source;

    edits_insert_after(edits, source, branch->keyword, " constexpr");
    if (branch->split == NO_TOKEN)
        return;
    uint32_t start = token_end_offset(source, branch->split - 1);
    edits_add(edits, source, start, token_at(source, branch->split + 1)->offset - start, xstrdup(") if ("));
}
