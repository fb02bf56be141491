/* A hash table from addresses or ids to a few counters. Its user does the locking. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct tally_entry {
    uintptr_t key; /* 0 in a free slot */
    uint64_t launches, graph_launches, nanoseconds;
};

/* Empty when zeroed. */
struct tally {
    struct tally_entry *slots;
    size_t count, capacity;
};

/* The key's entry, which starts at zero and moves when another is added. NULL when memory has run out. */
struct tally_entry *tally_enter(struct tally *tally, uintptr_t key);
/* NULL for a key that was never entered. */
struct tally_entry *tally_find(const struct tally *tally, uintptr_t key);
void tally_clear(struct tally *tally);
