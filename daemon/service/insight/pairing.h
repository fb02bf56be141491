/* Finding the same compile, and the same kernel, in another build. */
#pragma once

#include "base/json.h"

/* Appends the item to the array that the index has under the key. */
void pairing_index_under(json_t *index, const char *key, json_t *item);

/* Compiles, which are objects with "file" and "flags", ready to be looked up. It holds references to them. */
struct pairing_index;

struct pairing_index *pairing_index_new(const json_t *compiles);
void pairing_index_free_at(struct pairing_index **index);
#define AUTO_PAIRING_INDEX __attribute__((cleanup(pairing_index_free_at)))

bool pairing_has_file(const struct pairing_index *index, const json_t *compile);
/* Lends the array of the compiles with the same file and flags, in their order; or NULL. */
json_t *pairing_same_compiles(const struct pairing_index *index, const json_t *compile);
/* Lends the compile of the same file whose flags are nearest, since flags change too; or NULL. */
json_t *pairing_find_compile(struct pairing_index *index, const json_t *compile);

/* Of a job's kernel or a baseline's. Points into the kernel. */
const char *pairing_kernel_name(const json_t *kernel);
/* What a kernel is paired by. The caller frees it. */
char *pairing_kernel_key(const json_t *kernel);
/* A new array of [old, new], with null for a kernel that only one side has. */
json_t *pairing_kernels(const json_t *old_kernels, const json_t *new_kernels);

/* A new array of the words in `flags` that aren't in `others`. */
json_t *pairing_extra_flags(const char *flags, const char *others);
