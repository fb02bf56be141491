#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *reason, const char *format, va_list args)
{
    vsnprintf(err->message, sizeof(err->message), format, args);
    size_t used = strlen(err->message);
    if (reason)
        snprintf(err->message + used, sizeof(err->message) - used, ": %s", reason);
}

int error_set(struct error *err, int code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, NULL, format, args);
    va_end(args);
    return err->code = code;
}

int error_from_errno(struct error *err, const char *format, ...)
{
    va_list args;

    err->code = errno ? -errno : -EIO;
    va_start(args, format);
    compose(err, strerror(-err->code), format, args);
    va_end(args);
    return err->code;
}

int error_wrap(struct error *err, const char *format, ...)
{
    AUTO_FREE char *inner = xstrdup(err->message);
    va_list args;

    va_start(args, format);
    compose(err, inner, format, args);
    va_end(args);
    return err->code;
}
