#include "search/slimming.h"

#include "base/path.h"

#include <math.h>
#include <string.h>

#define PRIVATE_FOLDERS \
    "detail details bits impl internal src system dispatch specializations agent backward ext pstl"

static bool *new_marks(const struct unit *unit)
{
    return xcalloc(unit->files.count, sizeof(bool));
}

/* By the search's metric, or without a search by time. */
static double share_of_row(const struct search *search, const struct profile *profile, const struct row *row)
{
    return search ? search_share(search, row) : row->cpu_s / (profile->compile->cpu_s + 1e-9);
}

static void init_costs(struct header_costs *costs, const struct subject *subject, const struct unit *unit,
                       const struct profile *profile, const struct search *search)
{
    AUTO_FREE double *rates = xcalloc(unit->includes.count, sizeof(double));

    *costs = (struct header_costs){unit, subject->main_source, .share = xcalloc(unit->files.count, sizeof(double))};
    usage_init(&costs->usage, unit, &subject->program, costs->main_source);
    VEC_EACH (entry, &profile->rows.all) {
        const struct row *row = *entry;

        for (size_t i = 0; row->kind == ROW_INCLUDE && row->is_library && i < unit->includes.count; i++)
            if (unit->includes.at[i].line == row->place.first &&
                unit->files.at[unit->includes.at[i].from].source == row->place.source)
                rates[i] = share_of_row(search, profile, row) / (row->weights.text_bytes + 1);
    }
    for (size_t i = 0; i < unit->files.count; i++) {
        const struct unit_include *line = unit_own_include(unit, (int)i);

        costs->share[i] = line ? rates[line - unit->includes.at] * unit->files.at[i].bytes : 0;
    }
    /* A header of the user's also costs what it instantiates: kernels, templates, and their host code. */
    struct row host = profile_total(profile, ROW_HOST);
    double template_s = profile_total(profile, ROW_TEMPLATE).cpu_s;
    VEC_EACH (entry, &profile->rows.all) {
        const struct row *row = *entry;
        bool is_instantiated = row->kind == ROW_TEMPLATE || (row->kind == ROW_KERNELS && row->is_library);
        int file = is_instantiated ? unit_find_file(unit, row_root(row).source->path) : NO_FILE;

        if (file > 0)
            costs->share[file] += share_of_row(search, profile, row);
        if (file > 0 && row->kind == ROW_TEMPLATE)
            costs->share[file] += share_of_row(search, profile, &host) * row->cpu_s / (template_s + 1e-9);
    }
}

void slimming_init_costs(struct header_costs *costs, const struct search *search)
{
    init_costs(costs, &search->subject, &search->evidence.unit, &search->profile, search);
}

void slimming_init_costs_by_time(struct header_costs *costs, const struct subject *subject,
                                 const struct evidence *evidence, const struct profile *profile)
{
    init_costs(costs, subject, &evidence->unit, profile, NULL);
}

void slimming_fini_costs(struct header_costs *costs)
{
    usage_fini(&costs->usage);
    free(costs->share);
}

double slimming_share_of(const struct header_costs *costs, int file, const bool *known)
{
    AUTO_FREE bool *reached = new_marks(costs->unit);
    double share = 0;

    unit_reach(costs->unit, file, reached);
    for (size_t i = 0; i < costs->unit->files.count; i++)
        share += reached[i] && !(known && known[i]) ? costs->share[i] : 0;
    return share;
}

/* How a user may include the file, or NULL when it is private to its library. */
static const char *public_spelling(const struct unit *unit, int file)
{
    VEC_EACH (include, &unit->includes) {
        const char *spelling = include->spelling;
        bool is_public = include->to == file && !strstr(spelling, "..") && !strstr(spelling, ".inl") &&
                         !strstr(spelling, ".tcc") &&
                         (spelling[0] == '<' || strchr(spelling, '/') || unit->files.at[include->from].is_own);

        for (const char *part = spelling + 1; is_public && *part;
             part += strcspn(part, "/") + (strchr(part, '/') != NULL))
            is_public = !starts_with(part, "__") && !bytes_among(part, strcspn(part, "/"), PRIVATE_FOLDERS);
        if (is_public)
            return spelling;
    }
    return NULL;
}

static bool is_named_after(const char *path, const char *name)
{
    const char *base = path_base(path);

    return strlen(name) == strcspn(base, ".") && starts_with(base, name);
}

/* Of the nearest public headers that include the definition, the one with its name, or else the lightest. */
static int public_header(const struct header_costs *costs, const struct need *need)
{
    const struct unit *unit = costs->unit;
    AUTO_FREE bool *seen = new_marks(unit);
    VEC(int) open = {0};
    int best = NO_FILE;
    double least = 0;

    VEC_PUSH(&open, need->file);
    seen[need->file] = true;
    for (size_t i = 0; i < open.count; i++) {
        int file = open.at[i];

        if (public_spelling(unit, file)) {
            double share =
                is_named_after(unit->files.at[file].path, need->name) ? -1 : slimming_share_of(costs, file, NULL);

            best = best == NO_FILE || share < least ? file : best;
            least = best == file ? share : least;
            continue;
        }
        VEC_EACH (include, &unit->includes) {
            if (include->to == file && !seen[include->from] && !unit->files.at[include->from].is_own) {
                seen[include->from] = true;
                VEC_PUSH(&open, include->from);
            }
        }
    }
    free(open.at);
    return best;
}

const char *slimming_header_for(const struct header_costs *costs, const struct need *need, int *file)
{
    *file = public_header(costs, need);
    return *file == NO_FILE ? NULL : public_spelling(costs->unit, *file);
}

static bool holds(const include_list *lines, const struct unit_include *line)
{
    VEC_EACH (known, lines)
        if (*known == line)
            return true;
    return false;
}

/* The user's files that are left. */
static void reach_own(const struct slimming *slimming, const struct unit *unit, int file, bool *reached)
{
    reached[file] = true;
    VEC_EACH (index, &unit->files.at[file].includes) {
        const struct unit_include *line = &unit->includes.at[*index];

        if (line->to != NO_FILE && unit->files.at[line->to].is_own && !reached[line->to] &&
            !holds(&slimming->dropped, line))
            reach_own(slimming, unit, line->to, reached);
    }
}

bool slimming_drops(const struct slimming *slimming, const struct unit *unit, int file)
{
    AUTO_FREE bool *left = new_marks(unit);

    reach_own(slimming, unit, 0, left);
    return !left[file] && !unit->files.at[file].is_floor;
}

static bool lies_in(const struct unit *unit, const bool *files, const struct node *node)
{
    int file = unit_find_file(unit, node->source->path);

    return file != NO_FILE && files[file];
}

static bool is_mentioned_in(const struct usage *usage, const struct source *source, const struct node *node)
{
    VEC_EACH (other, &usage->unused)
        if ((*other)->source == source && usage_mentions(*other, node))
            return true;
    return false;
}

static void drop_unused_headers(struct slimming *slimming, const struct header_costs *costs,
                                const struct lessons *lessons)
{
    const struct unit *unit = costs->unit;

    VEC_EACH (line, &unit->includes) {
        if (!unit->files.at[line->from].is_own || !unit_place(unit, line).source ||
            slimming_drops(slimming, unit, line->from))
            continue;
        AUTO_FREE bool *reached = new_marks(unit);
        bool is_needless = line->to != NO_FILE && unit->files.at[line->to].is_own && !holds(&lessons->kept, line) &&
                           slimming_share_of(costs, line->to, NULL) >= LEAST_HEADER_SHARE;

        unit_reach(unit, line->to, reached);
        for (size_t i = 0; is_needless && i < costs->usage.used.count; i++)
            is_needless = !lies_in(unit, reached, costs->usage.used.at[i]);
        /* What stays of the including header must not need it either. */
        for (size_t i = 0; is_needless && line->from != 0 && i < costs->usage.unused.count; i++)
            is_needless =
                !lies_in(unit, reached, costs->usage.unused.at[i]) ||
                !is_mentioned_in(&costs->usage, unit->files.at[line->from].source, costs->usage.unused.at[i]);
        if (is_needless)
            VEC_PUSH(&slimming->dropped, line);
    }
}

/* One slimming in the making. */
struct planner {
    struct slimming *slimming;
    const struct header_costs *costs;
    need_list needs;
    int *headers; /* the public one for each need */
    bool *left;   /* the files that are still parsed */
};

static bool is_library_line(const struct unit *unit, const struct unit_include *line)
{
    return unit->files.at[line->from].is_own && line->to != NO_FILE && !unit->files.at[line->to].is_own &&
           unit_place(unit, line).source;
}

/* Whether the line is about as narrow as anything that could meet the needs that it meets. */
static bool is_fitting(const struct planner *planner, const struct unit_include *line)
{
    const struct unit *unit = planner->costs->unit;
    AUTO_FREE bool *reached = new_marks(unit), *narrow = new_marks(unit);
    double share = slimming_share_of(planner->costs, line->to, NULL);

    unit_reach(unit, line->to, reached);
    for (size_t i = 0; i < planner->needs.count; i++)
        if (reached[planner->needs.at[i].file])
            unit_reach(unit, planner->headers[i] == NO_FILE ? line->to : planner->headers[i], narrow);
    /* Bytes tell the cost only roughly: an umbrella's last sixth may be most of it. */
    return share < LEAST_HEADER_SHARE ||
           slimming_share_of(planner->costs, line->to, narrow) < fmin((1 - NARROWER_SHARE) * share, ADVICE_SHARE);
}

/* Sets what is left, what must be added to that, and the saving. */
static void settle(struct planner *planner)
{
    const struct unit *unit = planner->costs->unit;
    struct slimming *slimming = planner->slimming;

    for (size_t i = 0; i < unit->files.count; i++)
        planner->left[i] = false;
    VEC_EACH (line, &unit->includes)
        if (is_library_line(unit, line) && !holds(&slimming->removed, line))
            unit_reach(unit, line->to, planner->left);
    reach_own(slimming, unit, 0, planner->left);
    strings_fini(&slimming->added);
    for (size_t i = 0; i < planner->needs.count; i++) {
        int file = planner->needs.at[i].file, header = planner->headers[i];

        if (!planner->left[file] && !unit->files.at[file].is_floor && header != NO_FILE) {
            strings_add(&slimming->added, public_spelling(unit, header));
            unit_reach(unit, header, planner->left);
        }
    }
    slimming->share = 0;
    for (size_t i = 0; i < unit->files.count; i++)
        slimming->share += planner->left[i] ? 0 : planner->costs->share[i];
}

/* A line that would cost next to nothing more stays, so that the patch is small. */
static void restore_cheap_lines(struct planner *planner)
{
    struct slimming *slimming = planner->slimming;
    const struct unit *unit = planner->costs->unit;
    size_t kept = 0;

    VEC_EACH (line, &slimming->removed) {
        bool is_cheap =
            slimming_share_of(planner->costs, (*line)->to, planner->left) < LEAST_HEADER_SHARE * slimming->share;

        if (is_cheap && !slimming_drops(slimming, unit, (*line)->from))
            unit_reach(unit, (*line)->to, planner->left);
        else
            slimming->removed.at[kept++] = *line;
    }
    slimming->removed.count = kept;
}

static bool needs_what_is_gone(const struct planner *planner, const struct lessons *lessons,
                               const struct node *node)
{
    const struct unit *unit = planner->costs->unit;
    need_list needs = {0};
    bool is_needy = false;

    usage_add_needs(&planner->costs->usage, node, &needs);
    VEC_EACH (need, &needs)
        is_needy |= !planner->left[need->file] && !unit->files.at[need->file].is_floor;
    VEC_EACH (needy, &lessons->needy)
        is_needy |= *needy == node;
    usage_free_needs(&needs);
    return is_needy;
}

static void guard_needy(struct planner *planner, const struct lessons *lessons)
{
    const struct unit *unit = planner->costs->unit;
    struct slimming *slimming = planner->slimming;
    node_list rest = {0};

    VEC_EACH (node, &planner->costs->usage.unused) {
        int file = unit_find_file(unit, (*node)->source->path);

        if ((*node)->kind != NODE_MACRO && file != NO_FILE && !slimming_drops(slimming, unit, file))
            VEC_PUSH(needs_what_is_gone(planner, lessons, *node) ? &slimming->guarded : &rest, *node);
    }
    for (size_t i = 0; i < slimming->guarded.count; i++) {
        size_t kept = 0;

        VEC_EACH (node, &rest) {
            if (usage_mentions(*node, slimming->guarded.at[i]))
                VEC_PUSH(&slimming->guarded, *node);
            else
                rest.at[kept++] = *node;
        }
        rest.count = kept;
    }
    free(rest.at);
}

static void list_needs(struct planner *planner, const struct lessons *lessons, enum scope scope)
{
    const struct usage *usage = &planner->costs->usage;

    VEC_EACH (node, &usage->used)
        usage_add_needs(usage, *node, &planner->needs);
    VEC_EACH (node, &usage->unused) {
        int file = unit_find_file(usage->unit, (*node)->source->path);

        if (scope == ALL_CODE && (*node)->kind != NODE_MACRO && file != NO_FILE &&
            !slimming_drops(planner->slimming, usage->unit, file))
            usage_add_needs(usage, *node, &planner->needs);
    }
    usage_add_tested_macros(usage, &planner->needs);
    VEC_EACH (need, &lessons->needs)
        VEC_PUSH(&planner->needs, (struct need){need->file, xstrdup(need->name)});
    planner->headers = xcalloc(planner->needs.count, sizeof(int));
    for (size_t i = 0; i < planner->needs.count; i++)
        planner->headers[i] = usage->unit->files.at[planner->needs.at[i].file].is_floor
                                  ? planner->needs.at[i].file
                                  : public_header(planner->costs, &planner->needs.at[i]);
}

void slimming_plan(struct slimming *slimming, const struct header_costs *costs, const struct lessons *lessons,
                   enum scope scope)
{
    const struct unit *unit = costs->unit;
    struct planner planner = {slimming, costs, .left = new_marks(unit)};

    *slimming = (struct slimming){0};
    drop_unused_headers(slimming, costs, lessons);
    list_needs(&planner, lessons, scope);
    VEC_EACH (line, &unit->includes)
        if (is_library_line(unit, line) && !holds(&slimming->removed, line) &&
            (slimming_drops(slimming, unit, line->from) ||
             (!holds(&lessons->kept, line) && !is_fitting(&planner, line))))
            VEC_PUSH(&slimming->removed, line);
    settle(&planner);
    restore_cheap_lines(&planner);
    settle(&planner);
    if (scope == USED_CODE)
        guard_needy(&planner, lessons);
    usage_free_needs(&planner.needs);
    free(planner.headers);
    slimming->left = planner.left;
}

void slimming_fini(struct slimming *slimming)
{
    free(slimming->removed.at);
    free(slimming->dropped.at);
    strings_fini(&slimming->added);
    free(slimming->guarded.at);
    free(slimming->left);
}
