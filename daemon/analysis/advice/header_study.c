#include "advice/header_study.h"

#include "advice/advice.h"
#include "advice/thresholds.h"
#include "base/path.h"
#include "search/slimming.h"

#include <string.h>

/* Never moves. */
struct study {
    const struct header_cut *cut;
    struct workbench bench;
    struct evidence evidence;
    struct profile profile;
    struct header_costs costs;
    const struct unit *unit;
    bool is_modest; /* of the source's own lines, only the heaviest goes */
};

/* How a source gets by under the cut. */
struct adaptation {
    const struct study *study;
    include_list gone;  /* the lines of the cut, and of the source's own proposal */
    bool *left;         /* by file: whether it is still parsed */
    bool *was_shared;   /* likewise: whether a line of the cut brought it in */
    struct strings top; /* spellings for before the source's first #include */
    edit_list header_edits, source_edits;
    double share;
};

/* With no trace the headers are weighed by their text, which leaves out what they instantiate. */
static void scale_shares(struct study *study, const struct compile *compile)
{
    double total = 0, likely = (compile_headers_s(compile) - study->cut->floor->cpu_s) / compile_cpu_s(compile);

    for (size_t i = 0; i < study->unit->files.count; i++)
        total += study->costs.share[i];
    for (size_t i = 0; total > 0 && total < likely && i < study->unit->files.count; i++)
        study->costs.share[i] *= likely / total;
}

/* Needs close_study even when it fails. */
static int open_study(struct study *study, const struct question *question, const struct compile *compile,
                      const struct header_cut *cut, struct error *err)
{
    struct subject *subject = &study->bench.subject;

    *study = (struct study){.cut = cut, .unit = &study->evidence.unit};
    if (workbench_init(&study->bench, question, compile, NULL, NULL, err) < 0)
        return err->code;
    evidence_ask(&study->evidence, subject, 0);
    if (!study->unit->files.count)
        return error_set(err, -EIO, "a copy of its sources can't be preprocessed here");
    profile_build(&study->profile, subject, &study->evidence, &question->job->measured, cut->floor);
    slimming_init_costs_by_time(&study->costs, subject, &study->evidence, &study->profile);
    scale_shares(study, compile);
    return 0;
}

static void close_study(struct study *study)
{
    slimming_fini_costs(&study->costs);
    profile_fini(&study->profile);
    evidence_fini(&study->evidence);
    workbench_fini(&study->bench);
}

static void add_line_json(json_t *ranges, const struct study *study, const struct slimming *slimming,
                          const struct unit_include *line)
{
    json_t *range = advice_place_json(unit_place(study->unit, line));

    json_object_update_new(range, json_pack("{s:o,s:f,s:b}", "spelling", json_of_string(line->spelling), "share",
                                            slimming_share_of(&study->costs, line->to, slimming->left), "shared",
                                            line->from != 0));
    json_array_append_new(ranges, range);
}

static json_t *proposal_json(const struct study *study, enum scope scope)
{
    json_t *ranges = json_array();
    struct slimming slimming;

    slimming_plan(&slimming, &study->costs, &(struct lessons){0}, scope);
    VEC_EACH (line, &slimming.dropped)
        add_line_json(ranges, study, &slimming, *line);
    VEC_EACH (line, &slimming.removed)
        if (!slimming_drops(&slimming, study->unit, (*line)->from))
            add_line_json(ranges, study, &slimming, *line);
    VEC_EACH (node, &slimming.guarded) {
        json_t *range = advice_place_json(node_place((*node)->source, (*node)->first, (*node)->last));

        json_object_set_new(range, "shared", json_true());
        json_array_append_new(ranges, range);
    }
    json_t *proposal = json_pack("{s:f,s:o}", "share", slimming.share, "ranges", ranges);
    slimming_fini(&slimming);
    return proposal;
}

json_t *header_study_propose(const struct question *question, const struct compile *compile, const void *data,
                             struct error *err)
{
    struct study study;
    json_t *result = open_study(&study, question, compile, data, err) < 0
                         ? NULL
                         : json_pack("{s:o,s:o}", "plain", proposal_json(&study, ALL_CODE), "lean",
                                     proposal_json(&study, USED_CODE));

    close_study(&study);
    return result;
}

static bool holds(const include_list *lines, const struct unit_include *line)
{
    VEC_EACH (known, lines)
        if (*known == line)
            return true;
    return false;
}

static void reach_past(struct adaptation *adaptation, int file)
{
    const struct unit *unit = adaptation->study->unit;

    if (file == NO_FILE || adaptation->left[file])
        return;
    adaptation->left[file] = true;
    VEC_EACH (index, &unit->files.at[file].includes)
        if (!unit->files.at[file].is_own || !holds(&adaptation->gone, &unit->includes.at[*index]))
            reach_past(adaptation, unit->includes.at[*index].to);
}

static bool is_cut(const struct study *study, const struct node *node)
{
    return header_cut_holds(study->cut, node->source->path, token_at(node->source, node->first)->line);
}

static bool is_in_cut(const struct study *study, const struct unit_include *line)
{
    return line->from != 0 && header_cut_holds(study->cut, study->unit->files.at[line->from].path, line->line);
}

/* As the source must spell it, since a quoted name is first looked for beside the file that has it. */
static void restore(struct adaptation *adaptation, const struct unit_include *line)
{
    const struct unit *unit = adaptation->study->unit;
    AUTO_FREE char *name = xstrndup(line->spelling + 1, strlen(line->spelling) - 2);
    AUTO_FREE char *its_folder = path_folder(unit->files.at[line->from].path),
                   *folder = path_folder(unit->files.at[0].path);
    AUTO_FREE char *beside = path_absolute(its_folder, name), *relative = path_relative(folder, beside);
    bool is_beside =
        line->spelling[0] == '"' && line->to != NO_FILE && equals(beside, unit->files.at[line->to].path);
    AUTO_FREE char *spelling = is_beside ? xformat("\"%s\"", relative) : xstrdup(line->spelling);

    if (!strings_contain(&adaptation->top, spelling))
        strings_add(&adaptation->top, spelling);
    reach_past(adaptation, line->to);
}

/* In the place of the file's first line that goes, or else after the #includes that come before its code. */
static int line_for_addition(const struct adaptation *adaptation, int file)
{
    const struct unit *unit = adaptation->study->unit;
    const struct source *source = unit->files.at[file].source;
    int line = 0;

    VEC_EACH (index, &unit->files.at[file].includes) {
        const struct unit_include *include = &unit->includes.at[*index];

        if (include->line > token_at(source, 0)->line && source->code_count)
            break;
        if (holds(&adaptation->gone, include) && (file == 0 || !adaptation->study->cut->macro))
            return include->line;
        line = include->line + 1;
    }
    return line;
}

/* Each file includes what its own code needs. Under a macro the headers stay as they are, so the source does. */
static void meet_needs(struct adaptation *adaptation, int file, const need_list *needs)
{
    const struct study *study = adaptation->study;
    int line = file == NO_FILE || (file != 0 && study->cut->macro) ? 0 : line_for_addition(adaptation, file);

    VEC_EACH (need, needs) {
        int header = NO_FILE;
        /* A header can't have needed what only the source brought in. What the compiler misses is never met. */
        bool is_met =
            file != NO_FILE && (study->unit->files.at[need->file].is_floor || adaptation->left[need->file] ||
                                (file != 0 && !adaptation->was_shared[need->file]));
        const char *spelling = is_met ? NULL : slimming_header_for(&study->costs, need, &header);
        AUTO_FREE char *directive = spelling ? xformat("#include %s", spelling) : NULL;

        if (spelling && line)
            edits_add_line(file ? &adaptation->header_edits : &adaptation->source_edits,
                           study->unit->files.at[file].source, line, directive);
        else if (spelling && !strings_contain(&adaptation->top, spelling))
            strings_add(&adaptation->top, spelling);
        reach_past(adaptation, header);
    }
}

/* A library's type in a prototype, as in check(cublasStatus_t), isn't among the needs that usage is sure of. */
static void add_bare_types(const struct unit *unit, const struct node *node, need_list *needs)
{
    for (int at = node->first; at <= node->last; at++) {
        bool is_type = token_is_word(node->source, at) && token_is(node->source, at - 1, "( , const <") &&
                       token_is(node->source, at + 1, ") , * & >");
        AUTO_FREE char *name = is_type ? tokens_text(node->source, at, at) : NULL;
        int file = ends_with(name, "_t") ? unit_find_definition(unit, name) : NO_FILE;

        if (file != NO_FILE)
            VEC_PUSH(needs, (struct need){file, xstrdup(name)});
    }
}

static void meet_needs_of_file(struct adaptation *adaptation, int file)
{
    const struct study *study = adaptation->study;
    const node_list *lists[] = {&study->costs.usage.used, &study->costs.usage.unused};
    need_list needs = {0};

    for (size_t i = 0; i < COUNT(lists); i++)
        VEC_EACH (node, lists[i])
            if ((*node)->source == study->unit->files.at[file].source && !is_cut(study, *node) &&
                (i == 0 || (*node)->kind != NODE_MACRO)) {
                usage_add_needs(&study->costs.usage, *node, &needs);
                add_bare_types(study->unit, *node, &needs);
            }
    if (file == 0) {
        need_list tested = {0};

        usage_add_tested_macros(&study->costs.usage, &tested);
        VEC_EACH (need, &tested)
            if (!adaptation->left[need->file] && !study->unit->files.at[need->file].is_floor)
                meet_needs(adaptation, NO_FILE, &(need_list){need, 1, 1});
        usage_free_needs(&tested);
    }
    meet_needs(adaptation, file, &needs);
    usage_free_needs(&needs);
}

static bool is_heaviest(const struct study *study, const struct slimming *own, const struct unit_include *line)
{
    double share = slimming_share_of(&study->costs, line->to, own->left);

    VEC_EACH (other, &own->removed)
        if ((*other)->from == 0 && slimming_share_of(&study->costs, (*other)->to, own->left) > share)
            return false;
    return true;
}

/* The lines of the cut, and those of the source that its own proposal has. A header of the user's that it uses
 * comes back. Returns false when the source can't opt out. */
static bool choose_lines(struct adaptation *adaptation)
{
    const struct study *study = adaptation->study;
    const struct unit *unit = study->unit;
    struct slimming own;
    bool can = true;

    VEC_EACH (node, &study->costs.usage.used)
        can &= !is_cut(study, *node);
    slimming_plan(&own, &study->costs, &(struct lessons){0}, study->cut->macro ? USED_CODE : ALL_CODE);
    VEC_EACH (line, &unit->includes)
        if (is_in_cut(study, line) || (line->from == 0 && own.share >= LEAST_PLANNED_SHARE &&
                                       (holds(&own.removed, line) || holds(&own.dropped, line)) &&
                                       (!study->is_modest || is_heaviest(study, &own, line))))
            VEC_PUSH(&adaptation->gone, line);
    VEC_EACH (line, &adaptation->gone)
        if ((*line)->from != 0)
            unit_reach(unit, (*line)->to, adaptation->was_shared);
    reach_past(adaptation, 0);
    VEC_EACH (line, &adaptation->gone)
        if ((*line)->to != NO_FILE && unit->files.at[(*line)->to].is_own && !adaptation->left[(*line)->to] &&
            (*line)->from != 0 && !slimming_drops(&own, unit, (*line)->to))
            restore(adaptation, *line);
    slimming_fini(&own);
    return can;
}

static void edit_source(struct adaptation *adaptation)
{
    const struct study *study = adaptation->study;
    const struct source *source = study->costs.main_source;
    AUTO_FREE char *definition = study->cut->macro ? xformat("#define %s", study->cut->macro) : NULL;
    int first = unit_first_include_line(study->unit);
    bool opts_out = false;

    VEC_EACH (line, &adaptation->gone)
        opts_out |= definition && (*line)->from != 0;
    if (opts_out)
        edits_add_line(&adaptation->source_edits, source, first, definition);
    VEC_EACH (spelling, &adaptation->top) {
        AUTO_FREE char *directive = xformat("#include %s", *spelling);

        edits_add_line(&adaptation->source_edits, source, first, directive);
    }
    VEC_EACH (line, &adaptation->gone)
        if ((*line)->from == 0)
            edits_remove_line(&adaptation->source_edits, source, (*line)->line);
}

static struct adaptation begin(const struct study *study)
{
    return (struct adaptation){study, .left = xcalloc(study->unit->files.count, sizeof(bool)),
                               .was_shared = xcalloc(study->unit->files.count, sizeof(bool))};
}

static void adaptation_fini(struct adaptation *adaptation)
{
    free(adaptation->gone.at);
    free(adaptation->left);
    free(adaptation->was_shared);
    strings_fini(&adaptation->top);
    edits_fini(&adaptation->header_edits);
    edits_fini(&adaptation->source_edits);
}

/* `missed` is what the compiler has asked for. */
static struct adaptation adapt(const struct study *study, const need_list *missed)
{
    struct adaptation adaptation = begin(study);
    const struct unit *unit = study->unit;

    if (!choose_lines(&adaptation))
        return adaptation;
    meet_needs(&adaptation, NO_FILE, missed);
    /* The source comes last, as it can count on what its headers bring. */
    for (int file = 1; file <= (int)unit->files.count; file++) {
        int wrapped = file % (int)unit->files.count;

        if (adaptation.left[wrapped] && unit->files.at[wrapped].is_own && !unit->files.at[wrapped].is_floor)
            meet_needs_of_file(&adaptation, wrapped);
    }
    for (size_t i = 0; i < unit->files.count; i++)
        adaptation.share += adaptation.left[i] ? 0 : study->costs.share[i];
    edit_source(&adaptation);
    return adaptation;
}

/* The source gets all that it had: under a macro by doing nothing, and else by the lines that went. */
static struct adaptation give_up(const struct study *study)
{
    struct adaptation adaptation = begin(study);

    VEC_EACH (line, &study->unit->includes)
        if (!study->cut->macro && is_in_cut(study, line))
            restore(&adaptation, line);
    edit_source(&adaptation);
    return adaptation;
}

json_t *header_study_foresee(const struct question *question, const struct compile *compile, const void *data,
                             struct error *err)
{
    struct study study;
    json_t *result = NULL;

    if (open_study(&study, question, compile, data, err) == 0) {
        struct adaptation adaptation = adapt(&study, &(need_list){0});

        result =
            json_pack("{s:f,s:o}", "share", adaptation.share, "edits", change_edits_json(&adaptation.header_edits));
        adaptation_fini(&adaptation);
    }
    close_study(&study);
    return result;
}

/* Takes the adaptation. */
static json_t *try_adaptation(struct study *study, struct adaptation adaptation)
{
    json_t *edits = change_edits_json(&adaptation.source_edits);
    AUTO_CHANGE struct change change = {0};
    AUTO_EDITS edit_list shared = {0};

    change_edits_for(&study->cut->change, &study->bench.subject.program, &shared);
    change_add_edits(&change, &shared);
    change_read_edits(&change, edits);
    json_t *result = json_pack("{s:o,s:f,s:o?}", "edits", edits, "share", adaptation.share, "attempt",
                               change.edits.count ? attempt_compile_again(&study->bench, &change) : NULL);
    adaptation_fini(&adaptation);
    return result;
}

static json_t *settle(struct study *study)
{
    need_list missed = {0};
    json_t *result = NULL;

    for (int round = 0; !result && round < MOST_HEADER_ROUNDS; round++) {
        struct adaptation adaptation = adapt(study, &missed);
        size_t known = missed.count;

        /* Where nothing is saved, only a plain cut makes a source change at all. */
        if (adaptation.share < LEAST_PLANNED_SHARE && (study->cut->macro || round > 0)) {
            adaptation_fini(&adaptation);
            break;
        }
        json_auto_t *tried = try_adaptation(study, adaptation);
        struct attempt attempt = attempt_read(study->bench.compile, json_object_get(tried, "attempt"));
        if (attempt_changes_nothing(&attempt) || attempt.after.result == RESULT_UNKNOWN)
            result = json_incref(tried);
        usage_add_missing(&study->costs.usage, attempt.after.messages, &missed);
        measurement_fini(&attempt.after);
        if (missed.count == known && study->is_modest)
            break;
        study->is_modest |= missed.count == known;
    }
    usage_free_needs(&missed);
    return result ? result : try_adaptation(study, give_up(study));
}

json_t *header_study_settle(const struct question *question, const struct compile *compile, const void *data,
                            struct error *err)
{
    struct study study;
    json_t *result = open_study(&study, question, compile, data, err) < 0 ? NULL : settle(&study);

    close_study(&study);
    return result;
}
