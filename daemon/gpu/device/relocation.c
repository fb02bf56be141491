#include "device/relocation.h"

#include <string.h>

enum { WORD = sizeof(uint64_t) };

static uint64_t word_at(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, WORD);
    return word;
}

const struct span *relocation_find(const span_map *map, uint64_t address)
{
    size_t low = 0, high = map->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (map->at[middle].from <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - map->at[low - 1].from <= map->at[low - 1].bytes ? &map->at[low - 1] : NULL;
}

uint64_t relocation_translate(const span_map *map, uint64_t address)
{
    const struct span *span = relocation_find(map, address);

    return span ? address - span->from + span->to : address;
}

const struct span *relocation_next(const span_map *map, const char *bytes, size_t length, size_t *offset,
                                   uint64_t *pointer)
{
    if (!map->count)
        return NULL;
    uint64_t least = map->at[0].from, width = map->at[map->count - 1].from + map->at[map->count - 1].bytes - least;
    for (size_t at = *offset; at + WORD <= length; at += WORD) {
        uint64_t word = word_at(bytes + at);
        const struct span *span = word - least <= width ? relocation_find(map, word) : NULL;

        if (span) {
            *offset = at;
            *pointer = word;
            return span;
        }
    }
    return NULL;
}

size_t relocation_apply(const span_map *map, char *bytes, size_t length)
{
    const struct span *span;
    uint64_t pointer;
    size_t count = 0;

    for (size_t offset = 0; (span = relocation_next(map, bytes, length, &offset, &pointer));
         offset += WORD, count++)
        memcpy(bytes + offset, &(uint64_t){pointer - span->from + span->to}, WORD);
    return count;
}

void relocation_undo(const span_map *map, const char *before, const char *expected, char *actual, size_t length)
{
    for (size_t at = 0; at + WORD <= length; at += WORD) {
        uint64_t want = word_at(expected + at), got = word_at(actual + at);

        if (want == got)
            continue;
        if (relocation_translate(map, want) == got) {
            memcpy(actual + at, expected + at, WORD);
            continue;
        }
        /* A kernel may overwrite a part of a stale pointer, and leave the rest as we moved it. */
        uint64_t moved = relocation_translate(map, word_at(before + at));
        for (size_t i = 0; i < WORD; i++)
            if (expected[at + i] == before[at + i] && actual[at + i] == (char)(moved >> 8 * i))
                actual[at + i] = expected[at + i];
    }
}

uint64_t relocation_place(const struct span *previous, const struct span *span, uint64_t *used)
{
    uint64_t gap = previous ? span->from - previous->from - previous->bytes : UINT64_MAX;

    if (gap > RELOCATION_GUARD_BYTES)
        gap = RELOCATION_GUARD_BYTES + (span->from - *used) % RELOCATION_ALIGNMENT;
    *used += gap + span->bytes;
    return *used - span->bytes;
}
