#include "compare/harmless.h"

#include "base/path.h"

#include <ctype.h>
#include <string.h>

/* An aarch64 `mov` holds its 16 bits from bit 5 on. */
enum { ARM_IMMEDIATE_SHIFT = 5, ARM_IMMEDIATE_MASK = 0xffff << ARM_IMMEDIATE_SHIFT };

/* Each mention of a file's name in a piece allows one of that file's line numbers to move. */
struct allowance {
    const struct piece *piece;
    const line_move_list *moves;
    size_t *spent; /* by the index of a file's first move */
};

static bool is_text(const struct piece *piece)
{
    return piece->kind == PIECE_CONSTANT && !piece->references.count &&
           strlen(text_string(&piece->bytes)) == piece->bytes.length;
}

static size_t count_in_text(const struct piece *piece, const char *file)
{
    size_t count = 0;

    for (const char *at = text_string(&piece->bytes); is_text(piece) && (at = strstr(at, file)); at++)
        count++;
    return count;
}

static size_t count_mentions(const struct piece *piece, const char *file)
{
    size_t count = count_in_text(piece, file);

    VEC_EACH (reference, &piece->references)
        count += count_in_text(reference->target, file) > 0;
    return count;
}

static bool spend(struct allowance *allowance, int64_t before, int64_t after)
{
    const struct line_move *all = allowance->moves->at, *end = all + allowance->moves->count;

    for (const struct line_move *first = all, *move = all; move < end; move++) {
        bool is_last = move + 1 == end || move[1].file != move->file;

        first = first->file == move->file ? first : move;
        if (before >= move->line && (is_last || before < move[1].line) && after == before + move->shift &&
            allowance->spent[first - all] < count_mentions(allowance->piece, move->file)) {
            allowance->spent[first - all]++;
            return true;
        }
    }
    return false;
}

static size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

/* For a message, and for PTX, where a number is a word of its own. */
static bool has_moved_in_text(struct allowance *allowance, const char *before, const char *after)
{
    for (const char *start = before; *before || *after;) {
        size_t old_digits = count_digits(before), new_digits = count_digits(after);
        bool is_number = allowance->piece->kind != PIECE_CODE || (before > start && before[-1] == ' ');

        if (!old_digits || !new_digits) {
            if (*before++ != *after++)
                return false;
            continue;
        }
        if ((old_digits != new_digits || memcmp(before, after, old_digits) != 0) &&
            !(is_number && spend(allowance, strtoll(before, NULL, 10), strtoll(after, NULL, 10))))
            return false;
        before += old_digits;
        after += new_digits;
    }
    return true;
}

/* Data has lost the zeros at its end. */
static uint32_t word_at(const struct text *bytes, size_t offset)
{
    uint32_t word = 0;

    for (size_t i = 0; i < sizeof(word) && offset + i < bytes->length; i++)
        word |= (uint32_t)(unsigned char)bytes->data[offset + i] << 8 * i;
    return word;
}

/* Gives the end of the line number that holds the byte at `offset`, or 0. x86 pushes a small one as one byte. */
static size_t end_of_line_number(struct allowance *allowance, const struct text *before, const struct text *after,
                                 size_t offset)
{
    uint32_t old = word_at(before, offset), new = word_at(after, offset);
    size_t aligned = offset & ~(size_t)3;

    if (spend(allowance, old, new))
        return offset + sizeof(old);
    if (offset && spend(allowance, word_at(before, offset - 1), word_at(after, offset - 1)))
        return offset - 1 + sizeof(old);
    if (offset && before->length > offset && before->data[offset - 1] == 0x6a &&
        spend(allowance, old & 0xff, new & 0xff))
        return offset + 1;
    old = word_at(before, aligned);
    new = word_at(after, aligned);
    bool is_arm_move = (old & 0x7fe00000) == 0x52800000 && !((old ^ new) & ~(uint32_t)ARM_IMMEDIATE_MASK);
    return is_arm_move && spend(allowance, (old & ARM_IMMEDIATE_MASK) >> ARM_IMMEDIATE_SHIFT,
                                (new &ARM_IMMEDIATE_MASK) >> ARM_IMMEDIATE_SHIFT)
               ? aligned + sizeof(old)
               : 0;
}

static bool has_moved_in_bytes(struct allowance *allowance, const struct text *before, const struct text *after)
{
    for (size_t offset = 0; offset < before->length || offset < after->length;) {
        if ((word_at(before, offset) & 0xff) == (word_at(after, offset) & 0xff))
            offset++;
        else if (!(offset = end_of_line_number(allowance, before, after, offset)))
            return false;
    }
    return true;
}

static bool is_one_path(const char *before, const char *after)
{
    AUTO_FREE char *old = path_absolute("/", before), *new = path_absolute("/", after);

    return before[0] == '/' && after[0] == '/' && equals(old, new) &&
           among(path_suffix(old), ".cu .cuh .h .hpp .hh .hxx .inl .cpp .cc .cxx");
}

bool harmless_bytes(const struct piece *before, const struct piece *after, const line_move_list *moves)
{
    AUTO_FREE size_t *spent = xcalloc(moves->count + 1, sizeof(size_t));
    struct allowance allowance = {before, moves, spent};
    const char *old = text_string(&before->bytes), *new = text_string(&after->bytes);

    if (is_text(before) && is_text(after))
        return is_one_path(old, new) || has_moved_in_text(&allowance, old, new);
    if (before->arch[0])
        return before->kind == PIECE_CODE && has_moved_in_text(&allowance, old, new);
    return (before->kind != PIECE_CODE || before->bytes.length == after->bytes.length) &&
           has_moved_in_bytes(&allowance, &before->bytes, &after->bytes);
}

bool harmless_to_share(const struct piece *variable)
{
    return variable->name && strstr(variable->name, "__device_stub__");
}
