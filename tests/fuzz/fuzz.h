/* libFuzzer's entry, for the one file of a fuzzer to include. */
#pragma once

#include "base/text.h"

#include <string.h>

/* `bytes` ends in a NUL, and not a byte later, so that reading on is caught. */
static void fuzz(const char *bytes, size_t length);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    AUTO_FREE char *bytes = xcalloc(length + 1, 1);

    memcpy(bytes, data, length);
    fuzz(bytes, length);
    return 0;
}
