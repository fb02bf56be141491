#include "buildfiles/word_swap.h"

#include "base/path.h"

#include <string.h>

static void splice(struct text *text, size_t start, size_t end, const char *new)
{
    struct text spliced = {0};

    text_add(&spliced, text->data, start);
    text_puts(&spliced, new);
    text_add(&spliced, text->data + end, text->length - end);
    text_fini(text);
    *text = spliced;
}

static bool ends_line(const char *at)
{
    at += *at == '\\';
    return !*at || *at == '\n' || starts_with(at, "\r\n");
}

static size_t start_of_line(const char *text, size_t offset)
{
    while (offset && text[offset - 1] != '\n')
        offset--;
    return offset;
}

static void remove_word(struct text *text, struct word word)
{
    const char *all = text->data;
    size_t start = word.offset, end = word.offset + word.length, next = end + strspn(all + end, " \t");
    bool is_last = ends_line(all + next) || all[next] == ')';

    while (is_last && start && strchr(" \t", all[start - 1]))
        start--;
    /* It then takes the line end before it along, unless what follows would join a comment. */
    if (is_last && start > 1 && all[start - 1] == '\n') {
        size_t above = start_of_line(all, start - 1);

        if (all[next] == ')' && memchr(all + above, '#', start - above)) {
            start = word.offset;
        } else {
            start -= 1 + (all[start - 2] == '\r');
            while (start > above && strchr(" \t\\", all[start - 1]))
                start--;
        }
    }
    splice(text, start, is_last ? end : next, "");
    /* The last of a group that stood between empty lines takes one of those along. */
    const char *line_end = starts_with(text->data + start, "\r\n") ? "\r\n" : "\n";
    size_t length = strlen(line_end);
    if (start && text->data[start - 1] == '\n' && starts_with(text->data + start, line_end) &&
        starts_with(text->data + start + length, line_end))
        splice(text, start, start + length, "");
}

static int by_last_offset(const void *first, const void *second)
{
    size_t a = ((const struct word *)first)->offset, b = ((const struct word *)second)->offset;

    return (a < b) - (a > b);
}

void word_swap(struct text *text, const word_list *words, const char *new)
{
    word_list sorted = {0};

    VEC_EACH (word, words)
        VEC_PUSH(&sorted, *word);
    VEC_SORT(&sorted, by_last_offset);
    VEC_EACH (word, &sorted) {
        if (word->offset == words->at->offset)
            splice(text, word->offset, word->offset + word->length, new);
        else
            remove_word(text, *word);
    }
    free(sorted.at);
}

void word_add_stem(const char *text, struct word word, struct strings *stems)
{
    size_t end = word.offset + word.length - (word.length && text[word.offset + word.length - 1] == '"'),
           start = end;

    while (start > word.offset && !strchr("/%\"(){},", text[start - 1]))
        start--;
    AUTO_FREE char *name = xstrndup(text + start, end - start);
    if (among(path_suffix(name), ".cu .o") && name[0] != '.')
        strings_add_owned(stems, xstrndup(name, strcspn(name, ".")));
}
