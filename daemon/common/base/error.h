/* An error is a negative errno-style code and a message that each layer may add context to. */
#pragma once

#include "base/mem.h"

struct error {
    int code;
    char message[1024];
};

/* All three return the error's code. */
int error_set(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3);
/* Takes the code from errno, and appends the system's reason. */
int error_from_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts "context: " before the message. */
int error_wrap(struct error *err, const char *format, ...) PRINTF_LIKE(2);
