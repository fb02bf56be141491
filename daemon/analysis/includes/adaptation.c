#include "includes/adaptation.h"

#include "base/path.h"
#include "base/sentences.h"
#include "source/conditionals.h"

#include <string.h>

enum { MOST_NAMED_LINES = 24 };

/* An adaptation in the making. */
struct adapter {
    struct adaptation *adaptation;
    const struct study *study;
    const struct unit *unit;
    const struct cut *cut;
    bool *is_gone;      /* by line */
    bool *was_shared;   /* by file: whether a line of the cut brought it in */
    struct strings top; /* spellings for before the source's first #include */
};

static void mark_left(struct adapter *adapter, int first)
{
    bool *left = adapter->adaptation->left;
    file_list open = {0};

    VEC_PUSH(&open, first);
    while (open.count) {
        int file = open.at[--open.count];

        if (file == NO_FILE || left[file])
            continue;
        left[file] = true;
        VEC_EACH (index, &adapter->unit->files.at[file].includes)
            if (!adapter->is_gone[*index])
                VEC_PUSH(&open, adapter->unit->includes.at[*index].to);
    }
    free(open.at);
}

static bool is_cut(const struct cut *cut, const struct node *node)
{
    return cut_holds(cut, node->source->path, token_at(node->source, node->first)->line);
}

static bool is_in_cut(const struct adapter *adapter, const struct unit_include *line)
{
    return line->from != 0 && cut_holds(adapter->cut, adapter->unit->files.at[line->from].path, line->line);
}

/* As the source must spell it, since a quoted name is first looked for beside the file that has it. */
static void restore(struct adapter *adapter, const struct unit_include *line)
{
    const struct unit *unit = adapter->unit;
    AUTO_FREE char *name = xstrndup(line->spelling + 1, strlen(line->spelling) - 2);
    AUTO_FREE char *its_folder = path_folder(unit->files.at[line->from].path),
                   *folder = path_folder(unit->files.at[0].path);
    AUTO_FREE char *beside = path_absolute(its_folder, name), *relative = path_relative(folder, beside);
    bool is_beside =
        line->spelling[0] == '"' && line->to != NO_FILE && equals(beside, unit->files.at[line->to].path);
    AUTO_FREE char *spelling = is_beside ? xformat("\"%s\"", relative) : xstrdup(line->spelling);

    /* This source gets the header only under an #if, so the line can't move to its top. */
    if (!adapter->study->is_portable[line->from] || study_is_conditional(unit, line))
        return;
    strings_add_new(&adapter->top, spelling);
    mark_left(adapter, line->to);
}

/* In the place of the file's first line that goes, or else after the #includes that come before its code; or 0. */
static int line_for_addition(const struct adapter *adapter, int file)
{
    const struct source *source = adapter->unit->files.at[file].source;
    int line = 0;

    VEC_EACH (index, &adapter->unit->files.at[file].includes) {
        const struct unit_include *include = &adapter->unit->includes.at[*index];

        if (include->line > token_at(source, 0)->line && source->code_count)
            break;
        if (adapter->is_gone[*index] && !conditionals_around(source, include->line))
            return include->line;
        line = conditionals_around(source, include->line) ? line : include->line + 1;
    }
    return line;
}

/* Adds the header for a need: at that line of the file, or with a line of 0 at the top of the source. */
static void add_header(struct adapter *adapter, const struct need *need, int file, int line)
{
    struct adaptation *adaptation = adapter->adaptation;
    int header = study_header_for(adapter->study, need);

    if (header == NO_FILE)
        return;
    const char *spelling = study_spelling(adapter->study, header);
    AUTO_FREE char *directive = xformat("#include %s", spelling);
    if (line) {
        edits_add_line(file ? &adaptation->header_edits : &adaptation->source_edits,
                       adapter->unit->files.at[file].source, line, directive);
        strings_add_new(&adaptation->added, spelling);
    } else {
        strings_add_new(&adapter->top, spelling);
    }
    mark_left(adapter, header);
}

static bool is_met(const struct adapter *adapter, const struct need *need)
{
    return adapter->unit->files.at[need->file].is_floor || adapter->adaptation->left[need->file];
}

static void meet_at_top(struct adapter *adapter, const need_list *needs)
{
    VEC_EACH (need, needs)
        if (!is_met(adapter, need))
            add_header(adapter, need, 0, 0);
}

/* Each file includes what its own code needs. An opt-in cut leaves the headers as they are, so the source does. */
static void meet_needs_of_file(struct adapter *adapter, int file, need_list *needs)
{
    int line = file != 0 && adapter->cut->macro ? 0 : line_for_addition(adapter, file);

    uses_add_left_out(&adapter->study->uses, adapter->unit->files.at[file].source, needs);
    /* A header that counted on what only its source brought in gets it from the source again. */
    VEC_EACH (need, needs)
        if (!is_met(adapter, need))
            add_header(adapter, need, file, file == 0 || adapter->was_shared[need->file] ? line : 0);
}

static void meet_needs(struct adapter *adapter)
{
    const struct study *study = adapter->study;
    const struct unit *unit = adapter->unit;
    const node_list *lists[] = {&study->uses.used, &study->uses.unused};
    AUTO_FREE need_list *needs = xcalloc(unit->files.count, sizeof(need_list));
    need_list tested = {0};

    for (size_t i = 0; i < COUNT(lists); i++) {
        VEC_EACH (node, lists[i]) {
            int file = uses_file_of(&study->uses, *node);

            if (file != NO_FILE && !is_cut(adapter->cut, *node) && (i == 0 || (*node)->kind != NODE_MACRO))
                uses_add_needs(&study->uses, *node, &needs[file]);
        }
    }
    VEC_EACH (need, &study->lessons.missed_early)
        add_header(adapter, need, 0, 0);
    /* The source comes last, as it can count on what its headers bring. */
    for (size_t next = 1; next <= unit->files.count; next++) {
        int file = (int)(next % unit->files.count);

        if (adapter->adaptation->left[file] && unit->files.at[file].is_own && !unit->files.at[file].is_floor)
            meet_needs_of_file(adapter, file, &needs[file]);
        uses_free_needs(&needs[file]);
    }
    uses_add_tested_macros(&study->uses, &tested);
    meet_at_top(adapter, &tested);
    meet_at_top(adapter, &study->lessons.missed);
    uses_free_needs(&tested);
}

/* The lines of the cut, and those of the source that its own slimming has. A header of the user's that the source
 * uses comes back. */
static void choose_lines(struct adapter *adapter, const struct slimming *own, double least_share)
{
    struct adaptation *adaptation = adapter->adaptation;
    const struct unit *unit = adapter->unit;
    include_list own_lines = {0};

    if (own->share >= least_share)
        slimming_list_lines(own, unit, &own_lines);
    VEC_EACH (line, &own_lines)
        adapter->is_gone[*line - unit->includes.at] = (*line)->from == 0;
    VEC_EACH (line, &unit->includes) {
        if (is_in_cut(adapter, line)) {
            adapter->is_gone[line - unit->includes.at] = true;
            unit_mark_included(unit, line->to, adapter->was_shared);
        }
        if (adapter->is_gone[line - unit->includes.at])
            VEC_PUSH(&adaptation->gone, line);
    }
    mark_left(adapter, 0);
    VEC_EACH (entry, &adaptation->gone) {
        const struct unit_include *line = *entry;
        bool is_used_header =
            line->to != NO_FILE && unit->files.at[line->to].is_own && !slimming_drops(own, unit, line->to);

        if (line->from != 0 && line->to != NO_FILE && !adaptation->left[line->to] &&
            (is_used_header || includes_hold(&adapter->study->lessons.kept, line)))
            restore(adapter, line);
    }
    free(own_lines.at);
}

static void edit_source(struct adapter *adapter)
{
    struct adaptation *adaptation = adapter->adaptation;
    const struct source *source = adapter->study->main_source;
    AUTO_FREE char *definition = adapter->cut->macro ? xformat("#define %s", adapter->cut->macro) : NULL;
    int first = unit_first_include_line(adapter->unit);
    bool opts_out = false;

    VEC_EACH (line, &adaptation->gone)
        opts_out |= definition && (*line)->from != 0;
    AUTO_EDITS edit_list further_down = adaptation->source_edits;
    adaptation->source_edits = (edit_list){0};
    if (opts_out)
        edits_add_line(&adaptation->source_edits, source, first, definition);
    edits_copy(&adaptation->source_edits, &further_down);
    VEC_EACH (spelling, &adapter->top) {
        AUTO_FREE char *directive = xformat("#include %s", *spelling);

        edits_add_line(&adaptation->source_edits, source, first, directive);
        strings_add_new(&adaptation->added, *spelling);
    }
    VEC_EACH (line, &adaptation->gone)
        if ((*line)->from == 0)
            edits_remove_line(&adaptation->source_edits, source, (*line)->line);
}

static struct adapter begin(struct adaptation *adaptation, const struct study *study, const struct cut *cut)
{
    *adaptation = (struct adaptation){.left = study_new_marks(study)};
    return (struct adapter){adaptation,
                            study,
                            study->unit,
                            cut,
                            xcalloc(study->unit->includes.count + 1, sizeof(bool)),
                            .was_shared = study_new_marks(study)};
}

static void finish(struct adapter *adapter)
{
    edit_source(adapter);
    free(adapter->is_gone);
    free(adapter->was_shared);
    strings_fini(&adapter->top);
}

void adaptation_plan(struct adaptation *adaptation, const struct study *study, const struct cut *cut,
                     const struct slimming *own, double least_share)
{
    static const struct cut none;
    bool uses_cut = false;

    /* A source that uses a declaration under the macro doesn't opt out, and may still lose lines of its own. */
    VEC_EACH (node, &study->uses.used)
        uses_cut |= is_cut(cut, *node);
    struct adapter adapter = begin(adaptation, study, uses_cut ? &none : cut);
    choose_lines(&adapter, own, least_share);
    meet_needs(&adapter);
    for (size_t i = 0; i < study->unit->files.count; i++)
        adaptation->share += adaptation->left[i] ? 0 : study->share[i];
    finish(&adapter);
}

void adaptation_keep_all(struct adaptation *adaptation, const struct study *study, const struct cut *cut)
{
    struct adapter adapter = begin(adaptation, study, cut);

    VEC_EACH (line, &study->unit->includes)
        if (!cut->macro && is_in_cut(&adapter, line))
            restore(&adapter, line);
    finish(&adapter);
}

static bool learn_declarations(struct study *study, const struct cut *cut, const failure_list *errors)
{
    size_t known = study->lessons.failing.count;
    bool guards_declarations = false;

    VEC_EACH (range, &cut->ranges)
        guards_declarations |= !range->is_include;
    VEC_EACH (node, &study->uses.unused) {
        struct place place = node_place((*node)->source, (*node)->first, (*node)->last);
        bool is_known = false;

        if (!guards_declarations || !diagnostics_blame(errors, place.source->path, place.first, place.last))
            continue;
        VEC_EACH (failing, &study->lessons.failing)
            is_known |= *failing == *node;
        if (!is_known)
            VEC_PUSH(&study->lessons.failing, *node);
    }
    return study->lessons.failing.count > known;
}

static bool learn_names(const struct adaptation *failed, struct study *study, const failure_list *errors)
{
    need_list missed = {0};
    bool has_learned = false;

    uses_add_missing(&study->uses, errors, &missed);
    VEC_EACH (need, &missed) {
        need_list *list = failed->left[need->file] ? &study->lessons.missed_early : &study->lessons.missed;
        bool is_known = study->unit->files.at[need->file].is_floor;

        VEC_EACH (known, list)
            is_known |= known->file == need->file;
        if (!is_known)
            VEC_PUSH(list, (struct need){need->file, xstrdup(need->name)});
        has_learned |= !is_known;
    }
    uses_free_needs(&missed);
    return has_learned;
}

/* When the errors don't say what is missing, the lighter half of the lines stays. */
static bool keep_lighter_lines(const struct adaptation *failed, struct study *study)
{
    VEC(double) shares = {0};
    size_t known = study->lessons.kept.count;

    VEC_EACH (line, &failed->gone)
        VEC_PUSH(&shares,
                 includes_hold(&study->lessons.kept, *line) ? -1 : study_share_of(study, (*line)->to, NULL));
    for (size_t i = 0; i < shares.count; i++) {
        size_t lighter = 0, heavier = 0;

        for (size_t other = 0; other < shares.count; other++)
            if (other != i && shares.at[other] >= 0)
                ++*(shares.at[other] < shares.at[i] || (shares.at[other] == shares.at[i] && other < i) ? &lighter
                                                                                                       : &heavier);
        if (shares.at[i] >= 0 && (lighter < heavier || !lighter))
            VEC_PUSH(&study->lessons.kept, failed->gone.at[i]);
    }
    free(shares.at);
    return study->lessons.kept.count > known;
}

bool adaptation_learn(const struct adaptation *failed, struct study *study, const struct cut *cut,
                      const char *messages)
{
    AUTO_FAILURES failure_list errors = {0};

    diagnostics_list(messages, &errors);
    return learn_declarations(study, cut, &errors) || learn_names(failed, study, &errors) ||
           keep_lighter_lines(failed, study);
}

static char *name_lines(const struct strings *spellings)
{
    return spellings->count > MOST_NAMED_LINES ? sentences_list(spellings) : sentences_join(spellings, ", ");
}

char *adaptation_describe(const struct strings *gone, const struct strings *added)
{
    AUTO_FREE char *out = name_lines(gone), *in = name_lines(added);

    return added->count ? xformat("The change takes out %s, and includes %s where needed.", out, in)
                        : xformat("The change takes out %s.", out);
}

void adaptation_fini(struct adaptation *adaptation)
{
    free(adaptation->gone.at);
    free(adaptation->left);
    strings_fini(&adaptation->added);
    edits_fini(&adaptation->header_edits);
    edits_fini(&adaptation->source_edits);
    *adaptation = (struct adaptation){0};
}
