/* The library's end of the socket to the recorder. After any failure it is closed, and all of these do nothing. */
#pragma once

#include "protocol/capture_wire.h"

#include <stdbool.h>
#include <stddef.h>

bool wire_open(void);
bool wire_is_open(void);
/* Any thread may send. The message is the two parts, one after the other. */
void wire_send_parts(enum wire_kind kind, uint64_t value, const void *first, size_t first_length,
                     const void *second, size_t second_length);
void wire_send(enum wire_kind kind, uint64_t value, const void *bytes, size_t length);
void wire_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The caller frees the request's bytes. NULL when the recorder is gone. */
void *wire_receive(struct wire_header *header);
