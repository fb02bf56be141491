/*
 * Moving captured pointers to where their buffers now lie. Memory has no types, so a pointer is any aligned 64-bit
 * word whose value lies in a buffer or just past its end.
 */
#pragma once

#include "base/mem.h"

struct span {
    uint64_t from, bytes, to;
};

/* Sorted by `from`, and apart. */
typedef VEC(struct span) span_map;

/* The span that holds the address, or else the one that it ends; or NULL. */
const struct span *relocation_find(const span_map *map, uint64_t address);
/* The address itself when it is in no span. */
uint64_t relocation_translate(const span_map *map, uint64_t address);
/* The next pointer from `*offset` on, which is left at it; NULL when there is none. */
const struct span *relocation_next(const span_map *map, const char *bytes, size_t length, size_t *offset,
                                   uint64_t *pointer);
/* Returns how many pointers it moved. */
size_t relocation_apply(const span_map *map, char *bytes, size_t length);
/* Takes out of `actual` those differences from `expected` that only the move has made. */
void relocation_undo(const span_map *map, const char *before, const char *expected, char *actual, size_t length);
/*
 * Where a buffer goes in an arena that is filled up to `*used`, after `previous` or first when that is NULL.
 * Neighbours stay neighbours, since a pointer to the end of one is also a pointer to the next. Others get a guard
 * between them, and keep their alignment.
 */
uint64_t relocation_place(const struct span *previous, const struct span *span, uint64_t *used);

enum { RELOCATION_ALIGNMENT = 4096, RELOCATION_GUARD_BYTES = 16384 };
