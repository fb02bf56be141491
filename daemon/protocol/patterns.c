#include "protocol/patterns.h"

#include "base/path.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS " \t,;|"
#define WILDCARDS "*?[{\\"

static bool has_windows_separator(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '\\')); at += 2)
        if (isalnum((unsigned char)at[1]) || strchr("*?_\\", at[1]))
            return true;
    return false;
}

static bool is_regular_expression(const char *pattern)
{
    return pattern[0] == '^' || ends_with(pattern, "$") || starts_with(pattern, ".*") || strstr(pattern, "/.*") ||
           strstr(pattern, ".*\\.") || strstr(pattern, ".+") || strstr(pattern, "]+") ||
           (strchr(pattern, '(') && strchr(pattern, '|'));
}

/* NULL for a pattern that can match. */
static const char *advice_on(const char *pattern)
{
    if (!pattern[0])
        return "write a pattern, such as kernels/*.cu";
    if (starts_with(pattern, "../") || starts_with(pattern, "~/") || pattern[0] == '$')
        return "leave out its first folder";
    if (strstr(pattern, "/../") || strstr(pattern, "${") || strstr(pattern, "$("))
        return "write the path without .. and variables";
    if (pattern[0] == '!')
        return "a pattern can't exclude, so give those files a later rule of their own";
    if (is_regular_expression(pattern))
        return "write a shell pattern such as kernels/*.cu, not a regular expression";
    return has_windows_separator(pattern) ? "write / between folders" : NULL;
}

static void add_literally(struct text *glob, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_printf(glob, "%s%c", strchr("*?[\\()|", bytes[i]) ? "\\" : "", bytes[i]);
}

/* fnmatch knows neither braces nor `**`, but its extended patterns can say both. */
static void add_translated(struct text *glob, const char *pattern)
{
    int braces = 0;

    for (const char *at = pattern; *at; at++) {
        bool begins_name = at == pattern || at[-1] == '/';

        if (*at == '\\' && at[1]) {
            text_add(glob, at++, 2);
        } else if (begins_name && (*at == '/' || starts_with(at, "./"))) {
            at += *at == '.';
        } else if (begins_name && starts_with(at, "**/")) {
            text_puts(glob, "?(*/)");
            at += 2;
        } else if (*at == '{' && strchr(at, '}') && strcspn(at, ",") < (size_t)(strrchr(at, '}') - at)) {
            text_puts(glob, "@(");
            braces++;
        } else if (braces && (*at == ',' || *at == '}')) {
            text_puts(glob, *at == ',' ? "|" : ")");
            braces -= *at == '}';
            at += *at == ',' ? strspn(at + 1, " ") : 0;
        } else {
            text_printf(glob, "%s%c", strchr("()|", *at) ? "\\" : "", *at);
        }
    }
    if (!*pattern || ends_with(pattern, "/"))
        text_puts(glob, "*");
}

/* Sources are known by their real paths, so a pattern that goes through a linked folder needs that path too. */
static void add_behind_links(struct strings *patterns, const char *pattern)
{
    const char *slash = memrchr(pattern, '/', strcspn(pattern, WILDCARDS));
    AUTO_TEXT struct text glob = {0};

    if (!slash || slash == pattern)
        return;
    AUTO_FREE char *current = path_current(), *folder = xstrndup(pattern, (size_t)(slash - pattern));
    AUTO_FREE char *written = path_absolute(current, folder), *real = path_resolve_folder(current, folder);
    if (equals(written, real))
        return;
    add_literally(&glob, real, strlen(real));
    text_puts(&glob, "/");
    add_translated(&glob, slash + 1);
    strings_add(patterns, glob.data);
}

/* In a .gitignore, a leading slash means the top of the project. */
static bool is_absolute(const char *pattern)
{
    if (pattern[0] != '/')
        return false;
    AUTO_FREE char *top = xstrndup(pattern, 1 + strcspn(pattern + 1, "/"));
    return strpbrk(top, WILDCARDS) || access(top, F_OK) == 0;
}

static void add_pattern(struct strings *patterns, const char *pattern)
{
    AUTO_TEXT struct text glob = {0};

    text_puts(&glob, is_absolute(pattern) ? "/" : "*/");
    add_translated(&glob, pattern);
    strings_add(patterns, glob.data);
    add_behind_links(patterns, pattern);
}

/* Folders have spaces and commas in their names, so those end a pattern only where it looks whole. */
static size_t pattern_length(const char *list)
{
    bool has_suffix = false;
    int depth = 0;
    size_t i = 0;

    for (; list[i]; i++) {
        bool is_whole = has_suffix || (i > 0 && strchr("*/}", list[i - 1]));

        if (!depth && strchr(SEPARATORS, list[i]) && (is_whole || (list[i] != ' ' && strchr(" ", list[i + 1]))))
            break;
        if (list[i] == '\\' && list[i + 1])
            i++;
        else if (strchr("{[(", list[i]))
            depth++;
        else if (depth && strchr("}])", list[i]))
            depth--;
        if (list[i] == '.' || list[i] == '/')
            has_suffix = list[i] == '.' && !isdigit((unsigned char)list[i + 1]);
    }
    return i;
}

int patterns_add(struct strings *patterns, const char *value, struct error *err)
{
    bool is_bracketed = (starts_with(value, "[\"") || starts_with(value, "['")) && ends_with(value, "]");
    AUTO_FREE char *list = xstrndup(value + is_bracketed, strlen(value) - (is_bracketed ? 2 : 0));
    const char *at = list + strspn(list, SEPARATORS);

    if (!*at)
        return error_set(err, -EINVAL, "match needs a pattern, such as kernels/*.cu");
    while (*at) {
        const char *quote = strchr("\"'", *at) ? strchr(at + 1, *at) : NULL;
        size_t length = quote ? (size_t)(quote - at) + 1 : pattern_length(at);
        AUTO_FREE char *pattern = quote ? xstrndup(at + 1, length - 2) : xstrndup(at, length);
        const char *advice = !quote && strchr("\"'", *at) ? "close its quote" : advice_on(pattern);

        if (advice)
            return error_set(err, -EINVAL, "'%.200s' would match nothing; %s", pattern, advice);
        add_pattern(patterns, pattern);
        /* What reads as a list may be one odd name after all. */
        if (at == list && at[length] && !quote)
            add_pattern(patterns, list);
        at += length + strspn(at + length, SEPARATORS);
    }
    return 0;
}

bool patterns_match(const struct strings *patterns, const char *path)
{
    VEC_EACH (pattern, patterns)
        if (fnmatch(*pattern, path, FNM_EXTMATCH | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}
