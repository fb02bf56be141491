/* The front end writes `#line 1 "header"` as it enters one, and the includer's next line as it returns. */
#include "jit/markers.h"

#include "base/path.h"

#include <string.h>

#define MARKER "#line "

struct marker {
    const char *start, *end; /* of its line, with the newline */
    char *file;              /* as written between the quotes */
    long line;
    int includer;      /* for a marker that enters a header, the one that entered the including file; else -1 */
    long include_line; /* of the #include in the including file */
    bool returns;
};

typedef VEC(struct marker) marker_list;

static void find_markers(const char *text, marker_list *markers)
{
    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        const char *open = starts_with(line, MARKER) ? memchr(line, '"', (size_t)(end - line)) : NULL;
        if (!open || end[-1] != '"' || open == end - 1)
            continue;
        struct marker marker = {line, end + (*end != '\0'), xstrndup(open + 1, (size_t)(end - open - 2)),
                                strtol(line + strlen(MARKER), NULL, 10), .includer = -1};
        struct marker *last = markers->count > 1 ? &markers->at[markers->count - 1] : NULL;

        /* A header in memory is entered by its name, and its first line gives its path. */
        if (last && last->end == line && last->line == 1 && marker.line == 1 && last->file[0] != '/') {
            marker.start = last->start;
            free(last->file);
            markers->count--;
        }
        VEC_PUSH(markers, marker);
    }
}

/* NVRTC's own headers are left out, and so is each return from one: a return too many crashes its trace. */
static bool is_built_in(const struct marker *marker)
{
    return starts_with(marker->file, "__nv_");
}

static void nest(marker_list *markers)
{
    int open = 0;

    for (int i = 1; i < (int)markers->count; i++) {
        struct marker *marker = &markers->at[i];
        int level = open, left = -1;

        for (; level >= 0 && !equals(markers->at[level].file, marker->file); level = markers->at[level].includer)
            left = level;
        if (level < 0)
            marker->includer = open;
        else if (left >= 0)
            markers->at[left].include_line = marker->line - 1;
        marker->returns = level >= 0 && left >= 0 && !is_built_in(&markers->at[left]);
        open = level < 0 ? i : level;
    }
}

static const char *spelling_of(const char *path, const struct strings *folders)
{
    VEC_EACH (folder, folders)
        if (path_below(*folder, path) != path)
            return path_below(*folder, path);
    return path_base(path);
}

void markers_rewrite(const char *preprocessed, const struct strings *folders, struct text *unit)
{
    marker_list markers = {0};

    find_markers(preprocessed, &markers);
    nest(&markers);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = &markers.at[i];
        const char *end = i + 1 < markers.count ? marker[1].start : marker->end + strlen(marker->end);

        if (is_built_in(marker))
            continue;
        if (marker->includer >= 0)
            text_printf(unit, "# %ld \"%s\"\n#include <%s>\n", marker->include_line > 0 ? marker->include_line : 1,
                        markers.at[marker->includer].file, spelling_of(marker->file, folders));
        text_printf(unit, "# %ld \"%s\"%s\n", marker->line, marker->file,
                    marker->includer >= 0 ? " 1"
                    : marker->returns     ? " 2"
                                          : "");
        text_add(unit, marker->end, (size_t)(end - marker->end));
    }
    VEC_EACH (marker, &markers)
        free(marker->file);
    free(markers.at);
}
