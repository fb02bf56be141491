/* Capturing the launch at which a process has paused. */
#pragma once

#include "device/chunks.h"
#include "recorder/peer.h"

/*
 * Takes the id and the bytes of WIRE_BEFORE. If the kernel is chosen and not yet captured, gives it its launch or
 * its trouble in the census. Either way the process goes on. `most_bytes` bounds the memory that is saved for the
 * launch.
 */
void take_launch(struct peer *peer, struct chunk_writer *writer, int64_t most_bytes, uint64_t id,
                 const struct text *message);
