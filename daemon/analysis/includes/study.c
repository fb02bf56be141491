#include "includes/study.h"

#include "base/clock.h"
#include "base/path.h"
#include "source/conditionals.h"

#include <string.h>

#define PRIVATE_FOLDERS \
    "detail details bits impl internal src system dispatch specializations agent backward ext pstl"

bool *study_new_marks(const struct study *study)
{
    return xcalloc(study->unit->files.count, sizeof(bool));
}

bool study_is_conditional(const struct unit *unit, const struct unit_include *line)
{
    const struct unit_file *file = &unit->files.at[line->from];

    return file->is_own && conditionals_around(file->source, line->line);
}

static void mark_portable(struct study *study)
{
    const struct unit *unit = study->unit;
    VEC(int) open = {0};

    for (size_t i = 0; i < unit->files.count; i++)
        if (i == 0 || unit->files.at[i].is_floor)
            VEC_PUSH(&open, (int)i);
    while (open.count) {
        int file = open.at[--open.count];

        if (file == NO_FILE || study->is_portable[file])
            continue;
        study->is_portable[file] = true;
        VEC_EACH (index, &unit->files.at[file].includes)
            if (!study_is_conditional(unit, &unit->includes.at[*index]))
                VEC_PUSH(&open, unit->includes.at[*index].to);
    }
    free(open.at);
}

/* The cost of an #include of the user's is spread over the files that it brings in, by their bytes. */
static void weigh_text(struct study *study, const struct profile *profile, row_weigher *weigh, const void *context)
{
    const struct unit *unit = study->unit;
    AUTO_FREE double *rates = xcalloc(unit->includes.count + 1, sizeof(double));

    VEC_EACH (entry, &profile->rows.all) {
        const struct row *row = *entry;
        int file = row->kind == ROW_INCLUDE && row->is_library && row->place.source
                       ? unit_find_file(unit, row->place.source->path)
                       : NO_FILE;

        for (size_t i = 0; file != NO_FILE && i < unit->files.at[file].includes.count; i++) {
            int index = unit->files.at[file].includes.at[i];

            if (unit->includes.at[index].line == row->place.first)
                rates[index] = weigh(context, row) / (row->weights.text_bytes + 1);
        }
    }
    for (size_t i = 0; i < unit->files.count; i++) {
        const struct unit_include *line = unit_own_include(unit, (int)i);

        study->share[i] = line ? rates[line - unit->includes.at] * unit->files.at[i].bytes : 0;
    }
}

/* A header of the user's also costs what it instantiates: kernels, templates, and their host code. */
static void weigh_instantiations(struct study *study, const struct profile *profile, row_weigher *weigh,
                                 const void *context)
{
    struct row host = profile_total(profile, ROW_HOST);
    double template_s = profile_total(profile, ROW_TEMPLATE).cpu_s;

    VEC_EACH (entry, &profile->rows.all) {
        const struct row *row = *entry;
        bool is_instantiated = row->kind == ROW_TEMPLATE || (row->kind == ROW_KERNELS && row->is_library);
        int file = is_instantiated ? unit_find_file(study->unit, row_root(row).source->path) : NO_FILE;

        if (file > 0)
            study->share[file] += weigh(context, row);
        if (file > 0 && row->kind == ROW_TEMPLATE)
            study->share[file] += weigh(context, &host) * row->cpu_s / (template_s + 1e-9);
    }
}

void study_init(struct study *study, const struct subject *subject, const struct unit *unit,
                const struct profile *profile, row_weigher *weigh, const void *context)
{
    *study = (struct study){unit, subject->main_source, .share = xcalloc(unit->files.count, sizeof(double)),
                            .ends_at = subject->prober->ends_at};
    study->is_portable = study_new_marks(study);
    uses_init(&study->uses, unit, &subject->program, study->main_source);
    mark_portable(study);
    weigh_text(study, profile, weigh, context);
    weigh_instantiations(study, profile, weigh, context);
}

void study_fini(struct study *study)
{
    uses_fini(&study->uses);
    uses_free_needs(&study->lessons.missed);
    uses_free_needs(&study->lessons.missed_early);
    free(study->lessons.failing.at);
    free(study->lessons.kept.at);
    free(study->share);
    free(study->is_portable);
}

bool study_is_out_of_time(const struct study *study)
{
    return clock_steady_s() >= study->ends_at;
}

double study_share_of(const struct study *study, int file, const bool *known)
{
    AUTO_FREE bool *reached = study_new_marks(study);
    file_list files = {0};
    double share = 0;

    unit_list_included(study->unit, file, reached, &files);
    VEC_EACH (included, &files)
        share += known && known[*included] ? 0 : study->share[*included];
    free(files.at);
    return share;
}

const char *study_spelling(const struct study *study, int file)
{
    const struct unit *unit = study->unit;

    VEC_EACH (index, &unit->files.at[file].includers) {
        const struct unit_include *include = &unit->includes.at[*index];
        const char *spelling = include->spelling;
        bool is_public = !strstr(spelling, "..") && !strstr(spelling, ".inl") && !strstr(spelling, ".tcc") &&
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
int study_header_for(const struct study *study, const struct need *need)
{
    const struct unit *unit = study->unit;
    AUTO_FREE bool *seen = study_new_marks(study);
    VEC(int) open = {0};
    int best = NO_FILE;
    double least = 0;

    VEC_PUSH(&open, need->file);
    seen[need->file] = true;
    for (size_t i = 0; i < open.count; i++) {
        int file = open.at[i];

        if (study->is_portable[file] && study_spelling(study, file)) {
            double share =
                is_named_after(unit->files.at[file].path, need->name) ? -1 : study_share_of(study, file, NULL);

            best = best == NO_FILE || share < least ? file : best;
            least = best == file ? share : least;
            continue;
        }
        VEC_EACH (index, &unit->files.at[file].includers) {
            const struct unit_include *include = &unit->includes.at[*index];

            if (!seen[include->from] && !unit->files.at[include->from].is_own) {
                seen[include->from] = true;
                VEC_PUSH(&open, include->from);
            }
        }
    }
    free(open.at);
    return best;
}

bool study_may_edit(const struct study *study, const struct unit_include *line)
{
    const struct unit *unit = study->unit;

    return unit->files.at[line->from].is_own && study->is_portable[line->from] && line->to != NO_FILE &&
           unit_place(unit, line).source && !(unit->files.at[line->to].is_own && study_is_conditional(unit, line));
}

bool includes_hold(const include_list *lines, const struct unit_include *line)
{
    VEC_EACH (known, lines)
        if (*known == line)
            return true;
    return false;
}
