#include "source/hunks.h"

#include <string.h>
#include <xxhash.h>

/* Past this many pairs of lines between the common start and end, the whole middle is one hunk. */
#define MOST_CELLS ((size_t)16 * 1024 * 1024)

struct line {
    size_t offset;
    uint64_t hash;
};

/* Ends with an entry for the end of the text. */
typedef VEC(struct line) line_list;

static void split_lines(const char *text, line_list *lines)
{
    const char *at = text;

    while (*at) {
        size_t length = strcspn(at, "\n");

        VEC_PUSH(lines,
                 (struct line){(size_t)(at - text), XXH3_64bits(at, length - (length && at[length - 1] == '\r'))});
        at += length + (at[length] != '\0');
    }
    VEC_PUSH(lines, (struct line){(size_t)(at - text), 0});
}

struct comparison {
    const char *old_text;
    const struct source *source;
    line_list old, new;
    hunk_list *hunks;
};

static void add_hunk(const struct comparison *c, size_t old_from, size_t old_to, size_t new_from, size_t new_to)
{
    size_t from = c->new.at[new_from].offset, old_offset = c->old.at[old_from].offset;
    struct edit undo = {c->source, (uint32_t)from, (uint32_t)(c->new.at[new_to].offset - from),
                        xstrndup(c->old_text + old_offset, c->old.at[old_to].offset - old_offset), 0};
    int last = new_to ? (int)new_to : 1;

    VEC_PUSH(c->hunks, (struct hunk){new_to > new_from ? (int)new_from + 1 : last, last, undo});
}

/* The longest common subsequence of the middle parts, by the textbook table. */
static void compare_middle(const struct comparison *c, size_t start, size_t rows, size_t columns)
{
    AUTO_FREE uint16_t *common = xcalloc((rows + 1) * (columns + 1), sizeof(uint16_t));
    const struct line *old = c->old.at + start, *new = c->new.at + start;
    size_t width = columns + 1;

    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            uint16_t *cell = &common[i * width + j];

            *cell = old[i].hash == new[j].hash ? cell[width + 1] + 1
                    : cell[width] > cell[1]    ? cell[width]
                                               : cell[1];
        }
    }
    for (size_t i = 0, j = 0; i < rows || j < columns; i++, j++) {
        size_t old_from = i, new_from = j;

        while ((i < rows || j < columns) && !(i < rows && j < columns && old[i].hash == new[j].hash)) {
            if (j == columns || (i < rows && common[(i + 1) * width + j] >= common[i * width + j + 1]))
                i++;
            else
                j++;
        }
        if (i > old_from || j > new_from)
            add_hunk(c, start + old_from, start + i, start + new_from, start + j);
    }
}

void hunks_compare(const struct text *old, const struct source *source, hunk_list *hunks)
{
    AUTO_FREE char *with_line_feeds = source_with_line_feeds(old);
    struct comparison c = {
        .old_text = with_line_feeds ? with_line_feeds : text_string(old), .source = source, .hunks = hunks};
    size_t start = 0;

    split_lines(c.old_text, &c.old);
    split_lines(source->text, &c.new);
    size_t old_end = c.old.count - 1, new_end = c.new.count - 1;
    while (start < old_end && start < new_end && c.old.at[start].hash == c.new.at[start].hash)
        start++;
    for (; old_end > start && new_end > start && c.old.at[old_end - 1].hash == c.new.at[new_end - 1].hash;
         old_end--)
        new_end--;
    if ((old_end - start + 1) * (new_end - start + 1) > MOST_CELLS)
        add_hunk(&c, start, old_end, start, new_end);
    else
        compare_middle(&c, start, old_end - start, new_end - start);
    free(c.old.at);
    free(c.new.at);
}

void hunks_fini(hunk_list *hunks)
{
    VEC_EACH (hunk, hunks)
        free(hunk->undo.text);
    free(hunks->at);
    *hunks = (hunk_list){0};
}
