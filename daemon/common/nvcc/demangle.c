#include "nvcc/demangle.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime's, which has no C header. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* With -rdc, a static kernel is called __nv_static_N_, then N bytes about its file, a '_' and its symbol. */
static const char *without_file_prefix(const char *symbol)
{
    static const char prefix[] = "__nv_static_";
    char *rest;

    if (!starts_with(symbol, prefix))
        return symbol;
    size_t length = strtoul(symbol + strlen(prefix), &rest, 10);
    return length < strlen(rest) && length + 2 < strlen(rest) ? rest + length + 2 : symbol;
}

char *demangle(const char *symbol)
{
    const char *mangled = without_file_prefix(symbol);
    const char *clone = strrchr(mangled, '$'); /* ptxas calls its copy of a function _Z1fv$1. */
    bool is_clone = clone && clone[1] && !clone[1 + strspn(clone + 1, "0123456789")];
    AUTO_FREE char *original = xstrndup(mangled, is_clone ? (size_t)(clone - mangled) : strlen(mangled));
    int status;
    AUTO_FREE char *name = starts_with(mangled, "_Z") ? __cxa_demangle(original, NULL, NULL, &status) : NULL;

    return !name ? xstrdup(mangled) : is_clone ? xformat("%s [clone %s]", name, clone) : xstrdup(name);
}

/* Where the bracketed group that ends the first `end` bytes begins, or `end` if none does. */
static size_t before_group(const char *name, size_t end, char open, char close)
{
    int depth = 0;

    if (!end || name[end - 1] != close)
        return end;
    for (size_t i = end; i-- > 0;) {
        depth += (name[i] == close) - (name[i] == open);
        if (depth == 0)
            return i;
    }
    return end;
}

char *demangle_without_signature(const char *name)
{
    name += starts_with(name, "void ") ? 5 : 0;
    return xstrndup(name, before_group(name, strlen(name), '(', ')'));
}

char *demangle_plain_name(const char *name)
{
    AUTO_FREE char *qualified = demangle_without_signature(name);

    qualified[before_group(qualified, strlen(qualified), '<', '>')] = '\0';
    const char *colon = strrchr(qualified, ':');
    return xstrdup(colon ? colon + 1 : qualified);
}

static bool is_version(const char *word, size_t length)
{
    bool is_numbered = starts_with(word, "__") && length > 2 && strspn(word + 2, "0123456789") == length - 2;

    return is_numbered || bytes_among(word, length, "__cxx11") || memmem(word, length, "_SM_", 4) ||
           starts_with(word, "_INTERNAL_") || (starts_with(word, "_V_") && isdigit((unsigned char)word[3]));
}

char *demangle_unversioned(const char *name)
{
    static const char *const nameless[] = {"(anonymous namespace)::", "<unnamed>::"};
    struct text plain = {0};

    while (*name) {
        size_t length = 0, skipped = 0;

        while (isalnum((unsigned char)name[length]) || name[length] == '_')
            length++;
        if (starts_with(name + length, "::") && is_version(name, length))
            skipped = length + 2;
        for (size_t i = 0; !length && i < COUNT(nameless); i++)
            skipped = starts_with(name, nameless[i]) ? strlen(nameless[i]) : skipped;
        length += !length;
        text_add(&plain, name, skipped ? 0 : length);
        name += skipped ? skipped : length;
    }
    return text_take(&plain);
}

char *demangle_comparable(const char *symbol)
{
    AUTO_FREE char *name = demangle(symbol);

    return demangle_unversioned(name);
}
