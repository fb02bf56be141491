#include "source/patch.h"

#include "base/files.h"
#include "base/path.h"
#include "nvcc/snapshot.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

static char *path_of(const struct source *source, enum patch_names names)
{
    return names == NAMES_BEHIND_LINKS ? path_behind_links(source->path) : xstrdup(source->path);
}

char *patch_folder(const edit_list *edits, const char *cwd, enum patch_names names)
{
    char *folder = xstrdup(cwd);

    VEC_EACH (edit, edits) {
        AUTO_FREE char *path = path_of(edit->source, names);

        while (path_below(folder, path) == path) {
            AUTO_FREE char *inner = folder;

            folder = path_folder(inner);
        }
    }
    return folder;
}

/* Line 1 begins with the byte order mark, if there is one. */
static size_t line_start(const struct source *source, int line)
{
    return line <= 1 ? 0 : (size_t)line <= source->lines.count ? source->lines.at[line - 1] : source->length;
}

/* Returns the number of lines. */
static int add_lines(struct text *hunk, char mark, const char *bytes, size_t length)
{
    int count = 0;

    for (const char *end = bytes + length; bytes < end; count++) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes)), *next = newline ? newline + 1 : end;

        text_add(hunk, &mark, 1);
        text_add(hunk, bytes, (size_t)(next - bytes));
        if (!newline)
            text_puts(hunk, "\n\\ No newline at end of file\n");
        bytes = next;
    }
    return count;
}

struct hunk {
    struct text lines;
    int first_line, next_line, old_count, new_count;
};

static void add_context(struct hunk *hunk, const struct source *source, int until_line)
{
    size_t from = line_start(source, hunk->next_line);
    int count = add_lines(&hunk->lines, ' ', source->text + from, line_start(source, until_line) - from);

    hunk->old_count += count;
    hunk->new_count += count;
    hunk->next_line = until_line;
}

static void add_change(struct hunk *hunk, const edit_list *edits, const struct source *source, int last_line)
{
    size_t from = line_start(source, hunk->next_line), to = line_start(source, last_line + 1), length = to - from;
    AUTO_TEXT struct text changed = {0};

    edits_apply(edits, source, from, to, &changed);
    size_t added = changed.length > length ? changed.length - length : 0;
    if (added && changed.data[added - 1] == '\n' &&
        memcmp(changed.data + added, source->text + from, length) == 0) {
        hunk->new_count += add_lines(&hunk->lines, '+', changed.data, added);
        add_context(hunk, source, last_line + 1);
        return;
    }
    if (added && length && to == source->length && changed.data[length - 1] == '\n' &&
        memcmp(changed.data, source->text + from, length) == 0) {
        add_context(hunk, source, last_line + 1);
        hunk->new_count += add_lines(&hunk->lines, '+', changed.data + length, added);
        return;
    }
    hunk->old_count += add_lines(&hunk->lines, '-', source->text + from, length);
    hunk->new_count += add_lines(&hunk->lines, '+', text_string(&changed), changed.length);
    hunk->next_line = last_line + 1;
}

/* An edit that puts whole lines in the place of whole lines leaves the next one alone. */
static int last_line_of(const struct edit *edit)
{
    int line = source_line_at(edit->source, edit->offset + edit->length);
    bool ends_a_line = edit->length && edit->offset + edit->length == line_start(edit->source, line);

    return line -
           (ends_a_line &&
            (edit->text[0] ? ends_with(edit->text, "\n")
                           : edit->offset == line_start(edit->source, source_line_at(edit->source, edit->offset))));
}

/* Writes the hunk that begins with `edit`, and returns the first edit after it. */
static const struct edit *add_hunk(struct text *patch, const edit_list *edits, const struct edit *edit,
                                   int *line_shift)
{
    const struct source *source = edit->source;
    const struct edit *end = edits->at + edits->count;
    int first = source_line_at(source, edit->offset) - CONTEXT_LINES;
    struct hunk hunk = {.first_line = first < 1 ? 1 : first};

    hunk.next_line = hunk.first_line;
    while (edit < end && edit->source == source &&
           source_line_at(source, edit->offset) <= hunk.next_line + 2 * CONTEXT_LINES) {
        int last_line = source_line_at(source, edit->offset);

        add_context(&hunk, source, last_line);
        for (; edit < end && edit->source == source && source_line_at(source, edit->offset) <= last_line; edit++)
            last_line = last_line_of(edit);
        add_change(&hunk, edits, source, last_line);
    }
    add_context(&hunk, source, hunk.next_line + CONTEXT_LINES);
    text_printf(patch, "@@ -%d,%d +%d,%d @@\n%s", hunk.first_line, hunk.old_count, hunk.first_line + *line_shift,
                hunk.new_count, text_string(&hunk.lines));
    *line_shift += hunk.new_count - hunk.old_count;
    text_fini(&hunk.lines);
    return edit;
}

/* To `patch`, a lone CR ends no line, so one hunk replaces all of such a file.
 * Returns the next file's first edit. */
static const struct edit *add_whole_file(struct text *patch, const edit_list *edits, const struct edit *edit)
{
    const struct source *source = edit->source;
    const char *bytes = text_string(&source->file->content);
    bool has_line_feeds = strchr(bytes, '\n');
    AUTO_TEXT struct text changed = {0}, lines = {0};
    size_t from = 0;

    for (; edit < edits->at + edits->count && edit->source == source; edit++) {
        text_add(&changed, bytes + from, edit->offset - from);
        for (const char *at = edit->text; *at; at++)
            text_add(&changed, *at == '\n' && !has_line_feeds ? "\r" : at, 1);
        from = edit->offset + edit->length;
    }
    text_add(&changed, bytes + from, source->length - from);
    int old_count = add_lines(&lines, '-', bytes, source->length);
    int new_count = add_lines(&lines, '+', text_string(&changed), changed.length);
    text_printf(patch, "@@ -1,%d +1,%d @@\n%s", old_count, new_count, text_string(&lines));
    return edit;
}

static void add_new_file(struct text *patch, const struct edit *edit)
{
    AUTO_TEXT struct text lines = {0};
    int count = add_lines(&lines, '+', edit->text, strlen(edit->text));

    text_printf(patch, "@@ -0,0 +1,%d @@\n%s", count, text_string(&lines));
}

char *patch_text(const edit_list *edits, const char *folder, enum patch_names names)
{
    struct text patch = {0};

    for (const struct edit *edit = edits->at; edit && edit < edits->at + edits->count;) {
        const struct source *source = edit->source;
        AUTO_FREE char *path = path_of(source, names);
        const char *name = path_below(folder, path), *end = strchr(name, ' ') ? "\t" : "";
        int line_shift = 0;

        if (!source->length && !files_is_regular(path)) {
            text_printf(&patch, "--- /dev/null\n+++ b/%s%s\n", name, end);
            add_new_file(&patch, edit++);
            continue;
        }
        text_printf(&patch, "--- a/%s%s\n+++ b/%s%s\n", name, end, name, end); /* A tab ends a name with spaces. */
        while (edit < edits->at + edits->count && edit->source == source)
            edit = source->with_line_feeds ? add_whole_file(&patch, edits, edit)
                                           : add_hunk(&patch, edits, edit, &line_shift);
    }
    return text_take(&patch);
}
