#include "advice/header_cut.h"

#include "advice/thresholds.h"

#include <string.h>

static int by_place(const void *first, const void *second)
{
    const struct cut_range *a = first, *b = second;

    return equals(a->path, b->path) ? a->first - b->first : strcmp(a->path, b->path);
}

void header_cut_add(struct header_cut *cut, const json_t *proposal)
{
    JSON_EACH (range, json_object_get(proposal, "ranges")) {
        AUTO_FREE char *path = json_get_bytes(range, "file");
        int first = (int)json_get_integer(range, "first");
        bool is_light = json_get_present(range, "share") && json_get_number(range, "share") < LEAST_CUT_SHARE;

        if (json_get_bool(range, "shared") && !is_light && !header_cut_holds(cut, path, first))
            VEC_PUSH(&cut->ranges, (struct cut_range){xstrdup(path), first, (int)json_get_integer(range, "last"),
                                                      json_get_present(range, "spelling")});
    }
    VEC_SORT(&cut->ranges, by_place);
}

bool header_cut_holds(const struct header_cut *cut, const char *path, int line)
{
    VEC_EACH (range, &cut->ranges)
        if (line >= range->first && line <= range->last && equals(range->path, path))
            return true;
    return false;
}

static bool are_blank(const struct source *source, int first, int last)
{
    for (int line = first; line <= last; line++) {
        size_t length;
        const char *text = source_line(source, line, &length);

        if (strspn(text, " \t") < length)
            return false;
    }
    return true;
}

void header_cut_edit(struct header_cut *cut, struct catalog *catalog)
{
    AUTO_FREE char *opening = xformat("#ifndef %s", cut->macro ? cut->macro : "");
    const struct cut_range *end = cut->ranges.at + cut->ranges.count;
    AUTO_EDITS edit_list edits = {0};

    for (const struct cut_range *range = cut->ranges.at; range && range < end; range++) {
        const struct source *source = catalog_source(catalog, range->path);
        int first = range->first;

        if (source && !cut->macro)
            edits_remove_line(&edits, source, first);
        if (!source || !cut->macro)
            continue;
        /* Neighbours share one #ifndef. */
        while (range + 1 < end && equals(range[1].path, range->path) &&
               are_blank(source, range->last + 1, range[1].first - 1))
            range++;
        edits_add_line(&edits, source, first, opening);
        edits_add_line(&edits, source, range->last + 1, "#endif");
    }
    change_fini(&cut->change);
    change_add_edits(&cut->change, &edits);
}

void header_cut_fini(struct header_cut *cut)
{
    VEC_EACH (range, &cut->ranges)
        free(range->path);
    free(cut->ranges.at);
    free(cut->macro);
    change_fini(&cut->change);
}
