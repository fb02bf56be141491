#include "nvcc/name_tree.h"

#include "base/table.h"

#include <ctype.h>
#include <string.h>

/* Deeper arguments stay text, which bounds the recursion. */
enum { MOST_DEPTH = 24, BRIEF_BYTES = 36 };

/* The next comma or closing bracket outside any brackets, or `end`. */
static const char *end_of_argument(const char *at, const char *end)
{
    for (int depth = 0; at < end; at++) {
        bool closes = *at == ')' || (*at == '>' && at[-1] != '-');

        if (depth == 0 && (closes || *at == ','))
            break;
        depth += (*at == '(' || *at == '<') - closes;
    }
    return at;
}

static void parse(struct name_tree *tree, const char *at, const char *end, int depth)
{
    struct text pattern = {0};

    *tree = (struct name_tree){.text = at, .length = (size_t)(end - at)};
    while (at < end) {
        /* A cast, as in (Order)1, is part of its value. */
        bool opens = *at == '<' || (*at == '(' && at > tree->text);

        text_add(&pattern, *at == *NAME_SLOT ? "?" : at, 1);
        at++;
        for (bool more = opens && depth < MOST_DEPTH; more;) {
            const char *stop = end_of_argument(at, end), *last = stop;
            struct name_tree argument;

            more = stop < end && *stop == ',';
            while (last > at && last[-1] == ' ')
                last--;
            if (last > at) {
                parse(&argument, at, last, depth + 1);
                VEC_PUSH(&tree->arguments, argument);
                text_puts(&pattern, NAME_SLOT);
            }
            text_puts(&pattern, more ? ", " : "");
            at = stop + more;
            at += more && at < end && *at == ' ';
        }
    }
    tree->pattern = text_take(&pattern);
}

void name_tree_init(struct name_tree *tree, const char *name)
{
    parse(tree, name, name + strlen(name), 0);
}

void name_tree_fini(struct name_tree *tree)
{
    VEC_EACH (argument, &tree->arguments)
        name_tree_fini(argument);
    free(tree->arguments.at);
    free(tree->pattern);
}

/* The length of the "scope::" that begins here, or 0. */
static size_t scope_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length && at[length] == ':' && at[length + 1] == ':' ? length + 2 : 0;
}

/* As detail::, or the radix_sort:: of DeviceRadixSortKernel. */
static bool says_nothing(const char *scope, size_t length)
{
    AUTO_FREE char *rest = xstrndup(scope + length, strcspn(scope + length, "<( " NAME_SLOT));
    AUTO_TEXT struct text letters = {0};

    for (size_t i = 0; i < length - 2; i++)
        text_add(&letters, scope + i, scope[i] != '_');
    return equals(letters.data, "detail") || (letters.length > 3 && strcasestr(rest, letters.data));
}

enum scopes { ALL_SCOPES, LAST_SCOPE };

/* Adds the pattern up to its next slot, less the scopes that say nothing, and gives what follows that slot. */
static const char *write_to_slot(const char *at, enum scopes scopes, struct text *out)
{
    for (size_t kept = 0; *at && *at != *NAME_SLOT;) {
        size_t length = scope_length(at);

        if (!length) {
            do
                length++;
            while (isalnum((unsigned char)*at) && isalnum((unsigned char)at[length]));
            text_add(out, at, length);
            kept = 0;
        } else if (!says_nothing(at, length)) {
            out->length -= scopes == LAST_SCOPE ? kept : 0;
            text_add(out, at, length);
            kept = length;
        }
        at += length;
    }
    return at + (*at != '\0');
}

/* Neighbours that are left out share one mark. */
static void write_omission(struct text *out)
{
    if (out->length >= 5 && memcmp(out->data + out->length - 5, "..., ", 5) == 0)
        out->length -= 5;
    text_puts(out, "...");
}

static void write_tree(const struct name_tree *tree, enum scopes scopes, int depth, size_t most_bytes,
                       struct text *out)
{
    const char *at = write_to_slot(tree->pattern, scopes, out);

    VEC_EACH (argument, &tree->arguments) {
        size_t start = out->length;

        if (depth > 0)
            write_tree(argument, LAST_SCOPE, depth - 1, SIZE_MAX, out);
        if (depth <= 0 || out->length - start > most_bytes) {
            out->length = start;
            write_omission(out);
        }
        at = write_to_slot(at, scopes, out);
    }
}

void name_tree_write(const struct name_tree *tree, int depth, size_t most_bytes, struct text *out)
{
    write_tree(tree, ALL_SCOPES, depth, most_bytes, out);
}

/* One name's part at the place that is being compared. */
struct member {
    const struct name_tree *tree;
    struct text *out;
};

static void write_brief(const struct member *member, enum scopes scopes)
{
    size_t start = member->out->length;

    for (int depth = 2; depth >= 0 && (depth == 2 || member->out->length - start > BRIEF_BYTES); depth--) {
        member->out->length = start;
        write_tree(member->tree, scopes, depth, SIZE_MAX, member->out);
    }
}

/* Splits the members' `classes` by their argument in `slot`, and gives the number of classes. */
static size_t split_classes(const struct member *members, size_t count, size_t slot, int *classes)
{
    struct table seen = {0};

    for (size_t i = 0; i < count; i++) {
        const struct name_tree *argument = &members[i].tree->arguments.at[slot];
        AUTO_TEXT struct text key = {0};

        text_add(&key, (const char *)&classes[i], sizeof(classes[i]));
        text_add(&key, argument->text, argument->length);
        classes[i] = table_get_index(&seen, key.data, key.length);
        if (classes[i] < 0)
            table_set_index(&seen, key.data, key.length, classes[i] = (int)seen.count);
    }
    size_t found = seen.count;
    table_fini(&seen);
    return found;
}

struct slot {
    size_t index, bytes;
};

static int by_bytes(const void *first, const void *second)
{
    const struct slot *a = first, *b = second;

    return a->bytes != b->bytes ? (a->bytes > b->bytes) - (a->bytes < b->bytes) : a->index < b->index ? -1 : 1;
}

/* Marks the arguments to keep, and gives their number. The members have one pattern. */
static size_t choose_slots(const struct member *members, size_t count, enum name_contrast contrast, bool *keeps)
{
    size_t slot_count = members->tree->arguments.count, kept = 0, told_apart = 1;
    AUTO_FREE struct slot *slots = xcalloc(slot_count + 1, sizeof(*slots));
    AUTO_FREE int *classes = xcalloc(count, sizeof(*classes));

    for (size_t slot = 0; slot < slot_count; slot++) {
        slots[slot].index = slot;
        for (size_t i = 0; i < count; i++)
            slots[slot].bytes += members[i].tree->arguments.at[slot].length;
    }
    qsort(slots, slot_count, sizeof(*slots), by_bytes);
    for (const struct slot *slot = slots; count > 1 && slot < slots + slot_count; slot++) {
        size_t found = split_classes(members, count, slot->index, classes);

        kept += keeps[slot->index] = found > told_apart;
        if (contrast == CONTRAST_DIFFERING)
            memset(classes, 0, count * sizeof(*classes));
        else
            told_apart = found;
    }
    return kept;
}

static void contrast_members(struct member *members, size_t count, enum name_contrast contrast, enum scopes scopes);

static struct member *members_in_slot(const struct member *members, size_t count, size_t slot)
{
    struct member *inner = xcalloc(count, sizeof(*inner));

    for (size_t i = 0; i < count; i++)
        inner[i] = (struct member){&members[i].tree->arguments.at[slot], members[i].out};
    return inner;
}

enum frame { WRITE_FRAME, SKIP_FRAME };

/* The members have one pattern. The frame is all of it but the one argument that differs. */
static void contrast_alike(const struct member *members, size_t count, enum name_contrast contrast,
                           enum scopes scopes, enum frame frame)
{
    size_t slot_count = members->tree->arguments.count;
    AUTO_FREE bool *keeps = xcalloc(slot_count + 1, sizeof(*keeps));
    size_t kept = choose_slots(members, count, contrast, keeps);
    const char *at = members->tree->pattern, *next = at;

    for (size_t i = 0; i < count && !kept; i++)
        write_brief(&members[i], scopes);
    for (size_t slot = 0; slot <= slot_count && kept; slot++, at = next) {
        for (size_t i = 0; i < count && (frame == WRITE_FRAME || kept > 1); i++) {
            next = write_to_slot(at, scopes, members[i].out);
            if (slot < slot_count && !keeps[slot])
                write_omission(members[i].out);
        }
        AUTO_FREE struct member *inner = keeps[slot] ? members_in_slot(members, count, slot) : NULL;
        for (size_t i = 0; inner && i < count && frame == SKIP_FRAME && kept == 1; i++)
            text_puts(members[i].out, ends_with(text_string(members[i].out), "...") ? "" : "...");
        if (inner)
            contrast_members(inner, count, contrast, LAST_SCOPE);
    }
}

static int by_pattern(const void *first, const void *second)
{
    return strcmp(((const struct member *)first)->tree->pattern, ((const struct member *)second)->tree->pattern);
}

static void contrast_members(struct member *members, size_t count, enum name_contrast contrast, enum scopes scopes)
{
    qsort(members, count, sizeof(*members), by_pattern);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_pattern(&members[first], &members[end]) == 0)
            end++;
        bool is_shared = contrast == CONTRAST_INNERMOST && scopes == LAST_SCOPE && end - first == count;
        contrast_alike(members + first, end - first, contrast, scopes, is_shared ? SKIP_FRAME : WRITE_FRAME);
    }
}

void name_tree_contrast(const struct name_tree *trees, size_t count, enum name_contrast contrast, struct text *outs)
{
    AUTO_FREE struct member *members = xcalloc(count, sizeof(*members));

    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){&trees[i], &outs[i]};
    contrast_members(members, count, contrast, ALL_SCOPES);
}
