#include "source/edit.h"

#include <string.h>

void edits_add(edit_list *edits, const struct source *source, uint32_t offset, uint32_t length, char *text)
{
    VEC_PUSH(edits, (struct edit){source, offset, length, text, edits->count});
}

void edits_replace(edit_list *edits, const struct source *source, int first, int last, const char *text)
{
    uint32_t offset = token_at(source, first)->offset;

    edits_add(edits, source, offset, token_end_offset(source, last) - offset, xstrdup(text));
}

void edits_insert_before(edit_list *edits, const struct source *source, int token, const char *text)
{
    edits_add(edits, source, token_at(source, token)->offset, 0, xstrdup(text));
}

void edits_insert_after(edit_list *edits, const struct source *source, int token, const char *text)
{
    edits_add(edits, source, token_end_offset(source, token), 0, xstrdup(text));
}

void edits_erase(edit_list *edits, const struct source *source, int first, int last)
{
    uint32_t offset = token_at(source, first)->offset;
    char *text = xstrndup(source->text + offset, token_end_offset(source, last) - offset);

    for (int at = first; at <= last; at++)
        for (uint32_t i = token_at(source, at)->offset; i < token_end_offset(source, at); i++)
            if (text[i - offset] != '\n')
                text[i - offset] = ' ';
    edits_add(edits, source, offset, token_end_offset(source, last) - offset, text);
}

void edits_add_line(edit_list *edits, const struct source *source, int line, const char *text)
{
    bool is_past_end = (size_t)line > source->lines.count;
    const char *end = source_line_end(source, is_past_end ? 1 : line);

    edits_add(edits, source, is_past_end ? (uint32_t)source->length : source->lines.at[line - 1], 0,
              xformat("%s%s%s", is_past_end ? end : "", text, end));
}

void edits_add_lines(edit_list *edits, const struct source *source, int line, const char *text)
{
    AUTO_TEXT struct text lines = {0};

    text_add_replacing(&lines, text, "\n", source_line_end(source, line));
    edits_add_line(edits, source, line, text_string(&lines));
}

void edits_append_line(edit_list *edits, const struct source *source, const char *text)
{
    bool has_last_end = source->lines.at[source->lines.count - 1] == source->length;

    edits_add_line(edits, source, (int)source->lines.count + !has_last_end, text);
}

void edits_remove_line(edit_list *edits, const struct source *source, int line)
{
    uint32_t start = source->lines.at[line - 1];
    uint32_t end = (size_t)line < source->lines.count ? source->lines.at[line] : (uint32_t)source->length;

    edits_add(edits, source, start, end - start, xstrdup(""));
}

void edits_copy(edit_list *to, const edit_list *from)
{
    VEC_EACH (edit, from)
        edits_add(to, edit->source, edit->offset, edit->length, xstrdup(edit->text));
}

static int by_place(const void *first, const void *second)
{
    const struct edit *a = first, *b = second;

    if (a->source != b->source)
        return strcmp(a->source->path, b->source->path);
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (!a->length != !b->length) /* An insertion goes before what is replaced at the same place. */
        return a->length ? 1 : -1;
    return a->order < b->order ? -1 : 1;
}

void edits_settle(edit_list *edits)
{
    size_t kept = 0;

    VEC_SORT(edits, by_place);
    VEC_EACH (edit, edits) {
        const struct edit *before = kept ? &edits->at[kept - 1] : NULL;

        if (before && before->source == edit->source && before->offset + before->length > edit->offset)
            free(edit->text);
        else
            edits->at[kept++] = *edit;
    }
    edits->count = kept;
}

void edits_apply(const edit_list *edits, const struct source *source, size_t from, size_t to, struct text *out)
{
    VEC_EACH (edit, edits) {
        if (edit->source != source || edit->offset < from || edit->offset + edit->length > to ||
            (edit->offset == to && to < source->length))
            continue;
        text_add(out, source->text + from, edit->offset - from);
        text_puts(out, edit->text);
        from = edit->offset + edit->length;
    }
    text_add(out, source->text + from, to - from);
}

void edits_fini(edit_list *edits)
{
    VEC_EACH (edit, edits)
        free(edit->text);
    free(edits->at);
    *edits = (edit_list){0};
}
