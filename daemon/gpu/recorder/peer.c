#include "recorder/peer.h"

#include "base/units.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MOST_MESSAGE_BYTES (16 * GIB)

static int hang_up(struct peer *peer)
{
    if (peer->fd >= 0)
        close(peer->fd);
    peer->fd = -1;
    return -EPIPE;
}

static int receive_all(struct peer *peer, void *to, size_t length)
{
    for (char *at = to; length;) {
        ssize_t got = recv(peer->fd, at, length, MSG_WAITALL);

        if (got == 0 || (got < 0 && errno != EINTR))
            return hang_up(peer);
        at += got > 0 ? got : 0;
        length -= got > 0 ? (size_t)got : 0;
    }
    return 0;
}

/* Forgets the allocations that overlap these bytes, and returns where they were. */
static size_t forget_allocations(span_map *map, uint64_t address, uint64_t bytes)
{
    size_t first = 0;

    for (size_t high = map->count; first < high;) {
        size_t middle = (first + high) / 2;

        if (map->at[middle].from + map->at[middle].bytes <= address)
            first = middle + 1;
        else
            high = middle;
    }
    size_t end = first;
    while (end < map->count && map->at[end].from < address + bytes)
        end++;
    if (end > first)
        memmove(map->at + first, map->at + end, (map->count - end) * sizeof(*map->at));
    map->count -= end - first;
    return first;
}

/* A reset of the GPU frees everything without a note, so a new object may replace an old one. */
static void note_object(struct peer *peer, const struct wire_header *header, struct wire_object object)
{
    span_map *map = &peer->allocations;
    size_t kept = 0;

    if (object.kind == WIRE_TEXTURE_OBJECT || object.kind == WIRE_SURFACE) {
        VEC_EACH (handle, &peer->handles)
            if (handle->value != header->value || handle->kind != object.kind)
                peer->handles.at[kept++] = *handle;
        peer->handles.count = kept;
        if (header->kind == WIRE_CREATED)
            VEC_PUSH(&peer->handles, (struct handle){header->value, object.kind});
        return;
    }
    size_t index = forget_allocations(map, header->value, object.bytes ? object.bytes : 1);
    if (header->kind != WIRE_CREATED || !object.bytes)
        return;
    VEC_PUSH(map, (struct span){0});
    memmove(map->at + index + 1, map->at + index, (map->count - 1 - index) * sizeof(*map->at));
    map->at[index] = (struct span){header->value, object.bytes, object.kind};
}

static void note_kernel_time(struct peer *peer, const struct text *bytes)
{
    struct wire_kernel_time time;
    struct census_kernel *kernel =
        census_enter(peer->census, bytes->data + sizeof(time), bytes->length - sizeof(time));

    memcpy(&time, bytes->data, sizeof(time));
    kernel->launches += time.launches;
    kernel->graph_launches += time.graph_launches;
    kernel->nanoseconds += time.nanoseconds;
}

static void take_note(struct peer *peer, const struct wire_header *header, struct text *bytes)
{
    if (header->kind == WIRE_TROUBLE && !peer->census->trouble) {
        peer->census->trouble = text_take(bytes);
    } else if (header->kind == WIRE_CODE) {
        VEC_PUSH(&peer->cubins, *bytes);
        *bytes = (struct text){0};
    } else if ((header->kind == WIRE_CREATED || header->kind == WIRE_DESTROYED) &&
               bytes->length == sizeof(struct wire_object)) {
        note_object(peer, header, *(const struct wire_object *)bytes->data);
    } else if (header->kind == WIRE_KERNEL_TIME && bytes->length > sizeof(struct wire_kernel_time)) {
        note_kernel_time(peer, bytes);
    } else if (header->kind == WIRE_LAUNCH_TIME && bytes->length == sizeof(uint64_t)) {
        VEC_EACH (timed, &peer->timed)
            if (timed->id == header->value)
                json_object_set_new(timed->kernel->launch, "program_us",
                                    json_real((double)*(const uint64_t *)bytes->data / 1e3));
    }
}

static int receive_rest(struct peer *peer, const struct wire_header *header, struct text *bytes)
{
    text_fini(bytes);
    if (header->length > (uint64_t)MOST_MESSAGE_BYTES)
        return hang_up(peer);
    *bytes = (struct text){xcalloc(header->length + 1, 1), header->length, header->length + 1};
    if (receive_all(peer, bytes->data, header->length) < 0)
        return -EPIPE;
    take_note(peer, header, bytes);
    return 0;
}

int peer_receive(struct peer *peer, struct wire_header *header, struct text *bytes)
{
    return receive_all(peer, header, sizeof(*header)) < 0 ? -EPIPE : receive_rest(peer, header, bytes);
}

int peer_await(struct peer *peer, enum wire_kind kind, struct wire_header *header, struct text *bytes)
{
    while (peer_receive(peer, header, bytes) == 0)
        if (header->kind == kind)
            return 0;
    return -EPIPE;
}

/* A request is small, and the process waits for it, so it fits the socket at once. */
void peer_send(struct peer *peer, enum wire_kind kind, uint64_t value, const void *bytes, size_t length)
{
    struct wire_header header = {kind, value, length};
    struct iovec parts[] = {{&header, sizeof(header)}, {(void *)bytes, length}};

    if (sendmsg(peer->fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT(parts)}, MSG_NOSIGNAL) !=
        (ssize_t)(sizeof(header) + length))
        hang_up(peer);
}

bool peer_ask(struct peer *peer, enum wire_kind kind, uint64_t value, const void *bytes, size_t length, void *reply,
              size_t reply_length)
{
    AUTO_TEXT struct text other = {0};
    struct wire_header header;

    peer_send(peer, kind, value, bytes, length);
    while (receive_all(peer, &header, sizeof(header)) == 0) {
        if (header.kind == WIRE_REPLY && header.value == CUDA_SUCCESS && header.length == reply_length)
            return receive_all(peer, reply, reply_length) == 0;
        if (receive_rest(peer, &header, &other) < 0 || header.kind == WIRE_REPLY)
            break;
    }
    return false;
}

void peer_fini(struct peer *peer)
{
    hang_up(peer);
    VEC_EACH (cubin, &peer->cubins)
        text_fini(cubin);
    free(peer->cubins.at);
    free(peer->allocations.at);
    free(peer->handles.at);
    free(peer->timed.at);
}
