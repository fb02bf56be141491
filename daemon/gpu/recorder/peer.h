/* One process of the captured program: the socket to it, and what its notes have said so far. */
#pragma once

#include "base/error.h"
#include "device/relocation.h"
#include "protocol/capture_wire.h"
#include "recorder/census.h"

struct handle {
    uint64_t value;
    enum wire_object_kind kind;
};

struct timed_launch {
    uint64_t id;
    struct census_kernel *kernel;
};

/* Owns `fd`, which is -1 once the process is gone, and its lists. Borrows the census. */
struct peer {
    int fd;
    struct census *census;
    span_map allocations; /* with their wire_object_kind as `to` */
    VEC(struct handle) handles;
    VEC(struct text) cubins; /* oldest first */
    VEC(struct timed_launch) timed;
};

/* Reads one message, and takes note of it if it is a note. Fails when the process is gone. */
int peer_receive(struct peer *peer, struct wire_header *header, struct text *bytes);
/* Reads until a message of this kind comes. */
int peer_await(struct peer *peer, enum wire_kind kind, struct wire_header *header, struct text *bytes);
void peer_send(struct peer *peer, enum wire_kind kind, uint64_t value, const void *bytes, size_t length);
/* Whether the request succeeded, and its reply has filled `reply` exactly. */
bool peer_ask(struct peer *peer, enum wire_kind kind, uint64_t value, const void *bytes, size_t length, void *reply,
              size_t reply_length);
void peer_fini(struct peer *peer);
