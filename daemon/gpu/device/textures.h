/* Texture objects of a captured launch, between the driver's descriptions and the file's. */
#pragma once

#include "device/chunks.h"
#include "device/driver.h"
#include "device/relocation.h"
#include "protocol/capture_wire.h"

/* NULL for a kind of texture that can't be captured. One on an array still needs its "texels", which are data. */
json_t *textures_describe(uint64_t handle, const struct wire_texture *texture);
/* Of a texture on an array; 0 for others. */
int64_t textures_row_bytes(const json_t *texture);
int64_t textures_array_bytes(const json_t *texture);
bool textures_is_whole(const struct chunk_reader *reader, const json_t *texture);
/*
 * A handle is a small number, which can't be told from others and so can't be replaced. The driver counts them up,
 * so each texture is made until it gets the handle that it had. That works once in a process.
 */
int textures_make(const struct gpu *gpu, const struct chunk_reader *reader, const json_t *textures,
                  const span_map *map, struct error *err);
