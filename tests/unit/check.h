/* cmocka, and a seeded source of mangled inputs for property tests. */
#pragma once

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The tests write into the current folder, so one that is started by hand in a checkout leaves that first. */
__attribute__((constructor)) static void leave_checkout(void)
{
    char scratch[] = "/tmp/ptxwatch-unit-XXXXXX";

    if (access(".git", F_OK) == 0 && (!mkdtemp(scratch) || chdir(scratch) < 0))
        abort();
}

static inline size_t below(size_t bound)
{
    static uint64_t seed = 0x5eed;

    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(seed >> 33) % bound;
}

/* The sample with a few pieces cut out, repeated, or replaced by one of `bytes`. The caller frees it. */
static inline char *mangle(const char *sample, const char *bytes)
{
    char *text = xstrdup(sample);

    for (size_t round = below(6); round-- > 0 && text[0];) {
        size_t length = strlen(text), at = below(length), other = below(length);
        size_t resume = below(3) ? at + 1 : other;
        char *changed =
            xformat("%.*s%.*s%s", (int)at, text, (int)below(2), bytes + below(strlen(bytes)), text + resume);

        free(text);
        text = changed;
    }
    return text;
}

static inline void assert_and_free(char *actual, const char *expected)
{
    assert_non_null(actual);
    assert_string_equal(actual, expected);
    free(actual);
}
