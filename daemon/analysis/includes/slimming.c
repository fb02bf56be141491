#include "includes/slimming.h"

#include "source/conditionals.h"

#include <math.h>
#include <string.h>

/* A line is narrowed if what its needs leave out is a fifth of it, or a tenth of the compile. Bytes tell the cost
 * only roughly: an umbrella's last sixth may be most of it. */
#define NARROWING_SHARE_OF_LINE 0.2
#define NARROWING_SHARE 0.1

/* One slimming in the making. */
struct planner {
    struct slimming *slimming;
    const struct study *study;
    const struct unit *unit;
    bool *is_gone;     /* by line: whether it is dropped or removed */
    node_list *unused; /* by file */
    need_list needs;
    int *headers; /* the public one for each need */
};

bool slimming_drops(const struct slimming *slimming, const struct unit *unit, int file)
{
    return !slimming->own_left[file] && !unit->files.at[file].is_floor;
}

static void find_own_left(struct planner *planner)
{
    const struct unit *unit = planner->unit;
    bool *left = memset(planner->slimming->own_left, 0, unit->files.count * sizeof(bool));
    file_list open = {0};

    VEC_PUSH(&open, 0);
    for (left[0] = true; open.count;) {
        const struct unit_file *file = &unit->files.at[open.at[--open.count]];

        VEC_EACH (index, &file->includes) {
            int included = unit->includes.at[*index].to;

            if (included != NO_FILE && unit->files.at[included].is_own && !left[included] &&
                !planner->is_gone[*index]) {
                left[included] = true;
                VEC_PUSH(&open, included);
            }
        }
    }
    free(open.at);
}

/* Then another configuration may take from the header what this one doesn't. The compiler's own macros choose
 * between host and device, which are both compiled. */
static bool shares_a_condition(const struct uses *uses, const struct source *header)
{
    VEC_EACH (word, &header->tested)
        if (!starts_with(header->text + word->offset, "__") &&
            table_get(&uses->tested, header->text + word->offset, word->length))
            return true;
    return false;
}

/* What stays of the including header must not need it either. */
static bool is_needed_by_includer(const struct planner *planner, const struct unit_include *line,
                                  const file_list *behind)
{
    struct table words = {0};
    bool is_needed = false;

    VEC_EACH (node, &planner->unused[line->from])
        uses_enter_words(*node, &words);
    VEC_EACH (file, behind)
        for (size_t i = 0; words.count && !is_needed && i < planner->unused[*file].count; i++)
            is_needed = uses_declares_word(planner->unused[*file].at[i], &words);
    table_fini(&words);
    return is_needed;
}

static bool is_needless(const struct planner *planner, const struct unit_include *line)
{
    const struct study *study = planner->study;
    AUTO_FREE bool *marks = study_new_marks(study);
    file_list behind = {0};
    bool is_needed = false;
    double share = 0;

    unit_list_included(planner->unit, line->to, marks, &behind);
    VEC_EACH (index, &behind) {
        const struct unit_file *file = &planner->unit->files.at[*index];

        share += study->share[*index];
        is_needed |= study->uses.has_used[*index] ||
                     (file->is_own &&
                      (shares_a_condition(&study->uses, file->source) || conditionals_skip_variable(file->source)));
    }
    is_needed = is_needed || share < LEAST_HEADER_SHARE || is_needed_by_includer(planner, line, &behind);
    free(behind.at);
    return !is_needed;
}

static bool may_go(const struct planner *planner, const struct unit_include *line)
{
    return study_may_edit(planner->study, line) && !includes_hold(&planner->study->lessons.kept, line) &&
           !study_is_out_of_time(planner->study);
}

static void drop_unused_headers(struct planner *planner)
{
    const struct unit *unit = planner->unit;

    find_own_left(planner);
    VEC_EACH (line, &unit->includes) {
        if (!may_go(planner, line) || !unit->files.at[line->to].is_own || planner->study->uses.has_used[line->to] ||
            slimming_drops(planner->slimming, unit, line->from) || !is_needless(planner, line))
            continue;
        VEC_PUSH(&planner->slimming->dropped, line);
        planner->is_gone[line - unit->includes.at] = true;
        find_own_left(planner);
    }
}

static void list_needs(struct planner *planner, enum scope scope)
{
    const struct study *study = planner->study;
    const struct unit *unit = planner->unit;
    const need_list *missed[] = {&study->lessons.missed, &study->lessons.missed_early};

    VEC_EACH (node, &study->uses.used)
        uses_add_needs(&study->uses, *node, &planner->needs);
    for (int file = 0; file < (int)unit->files.count; file++) {
        if (!unit->files.at[file].is_own || slimming_drops(planner->slimming, unit, file))
            continue;
        uses_add_left_out(&study->uses, unit->files.at[file].source, &planner->needs);
        VEC_EACH (node, &planner->unused[file])
            if (scope == ALL_CODE && (*node)->kind != NODE_MACRO)
                uses_add_needs(&study->uses, *node, &planner->needs);
    }
    uses_add_tested_macros(&study->uses, &planner->needs);
    for (size_t i = 0; i < COUNT(missed); i++)
        VEC_EACH (need, missed[i])
            VEC_PUSH(&planner->needs, (struct need){need->file, xstrdup(need->name)});
    planner->headers = xcalloc(planner->needs.count + 1, sizeof(int));
    for (size_t i = 0; i < planner->needs.count; i++) {
        const struct need *need = &planner->needs.at[i];

        planner->headers[i] = unit->files.at[need->file].is_floor ? need->file : study_header_for(study, need);
    }
}

static bool is_library_line(const struct unit *unit, const struct unit_include *line)
{
    return unit->files.at[line->from].is_own && line->to != NO_FILE && !unit->files.at[line->to].is_own &&
           unit_place(unit, line).source;
}

/* Whether a header is about as narrow as anything that could meet the needs that it meets. */
static bool is_fitting(const struct planner *planner, int header)
{
    const struct study *study = planner->study;
    AUTO_FREE bool *behind = study_new_marks(study), *narrow = study_new_marks(study);
    double share = study_share_of(study, header, NULL);

    if (share < LEAST_HEADER_SHARE)
        return true;
    unit_mark_included(planner->unit, header, behind);
    for (size_t i = 0; i < planner->needs.count; i++)
        if (behind[planner->needs.at[i].file])
            unit_mark_included(planner->unit, planner->headers[i] == NO_FILE ? header : planner->headers[i],
                               narrow);
    return study_share_of(study, header, narrow) < fmin(NARROWING_SHARE_OF_LINE * share, NARROWING_SHARE);
}

/* Sets what is left, with the headers that the needs bring back, and the saving. */
static void settle(struct planner *planner)
{
    const struct unit *unit = planner->unit;
    struct slimming *slimming = planner->slimming;

    memcpy(slimming->left, slimming->own_left, unit->files.count * sizeof(bool));
    VEC_EACH (line, &unit->includes)
        if (is_library_line(unit, line) && !planner->is_gone[line - unit->includes.at])
            unit_mark_included(unit, line->to, slimming->left);
    for (size_t i = 0; i < planner->needs.count; i++)
        if (!slimming->left[planner->needs.at[i].file] && !unit->files.at[planner->needs.at[i].file].is_floor)
            unit_mark_included(unit, planner->headers[i], slimming->left);
    slimming->share = 0;
    for (size_t i = 0; i < unit->files.count; i++)
        slimming->share += slimming->left[i] ? 0 : planner->study->share[i];
}

/* A line that would cost next to nothing more stays, so that the patch is small. */
static void restore_cheap_lines(struct planner *planner)
{
    struct slimming *slimming = planner->slimming;
    size_t kept = 0;

    VEC_EACH (line, &slimming->removed) {
        if (!slimming_drops(slimming, planner->unit, (*line)->from) &&
            study_share_of(planner->study, (*line)->to, slimming->left) < LEAST_HEADER_SHARE * slimming->share) {
            unit_mark_included(planner->unit, (*line)->to, slimming->left);
            planner->is_gone[*line - planner->unit->includes.at] = false;
        } else {
            slimming->removed.at[kept++] = *line;
        }
    }
    slimming->removed.count = kept;
}

static bool needs_what_is_gone(const struct planner *planner, const struct node *node)
{
    need_list needs = {0};
    bool does = false;

    uses_add_needs(&planner->study->uses, node, &needs);
    VEC_EACH (need, &needs)
        does |= !planner->slimming->left[need->file] && !planner->unit->files.at[need->file].is_floor;
    VEC_EACH (failing, &planner->study->lessons.failing)
        does |= *failing == node;
    uses_free_needs(&needs);
    return does;
}

/* A new #ifndef must lie within one branch of the file's own conditionals. */
static bool can_be_guarded(const struct node *node)
{
    return conditionals_around(node->source, token_at(node->source, node->first)->line) ==
           conditionals_around(node->source, token_last_line(node->source, node->last));
}

/* The declarations that need what is gone, and those that name one of them. */
static void guard_declarations(struct planner *planner)
{
    struct slimming *slimming = planner->slimming;
    struct table names = {0};
    node_list rest = {0};

    for (int file = 0; file < (int)planner->unit->files.count; file++)
        VEC_EACH (node, &planner->unused[file]) {
            if ((*node)->kind == NODE_MACRO || slimming_drops(slimming, planner->unit, file))
                continue;
            node_list *list = needs_what_is_gone(planner, *node) ? &slimming->guarded : &rest;
            VEC_PUSH(list, *node);
        }
    for (size_t entered = 0; entered < slimming->guarded.count;) {
        size_t kept = 0;

        while (entered < slimming->guarded.count)
            uses_enter_names(slimming->guarded.at[entered++], &names);
        VEC_EACH (node, &rest) {
            if (uses_has_word(*node, &names))
                VEC_PUSH(&slimming->guarded, *node);
            else
                rest.at[kept++] = *node;
        }
        rest.count = kept;
    }
    VEC_EACH (node, &slimming->guarded)
        slimming->share = can_be_guarded(*node) ? slimming->share : 0;
    free(rest.at);
    table_fini(&names);
}

static void remove_library_lines(struct planner *planner)
{
    const struct unit *unit = planner->unit;
    enum { UNKNOWN, FITTING, TOO_WIDE };
    AUTO_FREE char *widths = xcalloc(unit->files.count, 1);

    VEC_EACH (line, &unit->includes) {
        if (!is_library_line(unit, line))
            continue;
        bool is_dropped = slimming_drops(planner->slimming, unit, line->from),
             is_open = !is_dropped && may_go(planner, line);
        if (is_open && widths[line->to] == UNKNOWN)
            widths[line->to] = is_fitting(planner, line->to) ? FITTING : TOO_WIDE;
        if (is_dropped || (is_open && widths[line->to] == TOO_WIDE)) {
            VEC_PUSH(&planner->slimming->removed, line);
            planner->is_gone[line - unit->includes.at] = true;
        }
    }
}

void slimming_plan(struct slimming *slimming, const struct study *study, enum scope scope)
{
    const struct unit *unit = study->unit;
    struct planner planner = {slimming, study, unit, xcalloc(unit->includes.count + 1, sizeof(bool)),
                              .unused = xcalloc(unit->files.count, sizeof(node_list))};

    *slimming = (struct slimming){.left = study_new_marks(study), .own_left = study_new_marks(study)};
    VEC_EACH (node, &study->uses.unused)
        if (uses_file_of(&study->uses, *node) != NO_FILE)
            VEC_PUSH(&planner.unused[uses_file_of(&study->uses, *node)], *node);
    drop_unused_headers(&planner);
    list_needs(&planner, scope);
    remove_library_lines(&planner);
    settle(&planner);
    restore_cheap_lines(&planner);
    settle(&planner);
    if (scope == USED_CODE)
        guard_declarations(&planner);
    for (size_t i = 0; i < unit->files.count; i++)
        free(planner.unused[i].at);
    free(planner.unused);
    free(planner.is_gone);
    free(planner.headers);
    uses_free_needs(&planner.needs);
}

void slimming_list_lines(const struct slimming *slimming, const struct unit *unit, include_list *lines)
{
    const include_list *lists[] = {&slimming->dropped, &slimming->removed};

    for (size_t i = 0; i < COUNT(lists); i++)
        VEC_EACH (line, lists[i])
            if (!slimming_drops(slimming, unit, (*line)->from))
                VEC_PUSH(lines, *line);
}

void slimming_fini(struct slimming *slimming)
{
    free(slimming->removed.at);
    free(slimming->dropped.at);
    free(slimming->guarded.at);
    free(slimming->left);
    free(slimming->own_left);
}
