#include "protocol/patterns.h"

#include "base/path.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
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
static void add_behind_links(pattern_list *patterns, const char *pattern)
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
    VEC_PUSH(patterns, (struct pattern){.text = text_take(&glob)});
}

/* In a .gitignore, a leading slash means the top of the project. */
static bool is_absolute(const char *pattern)
{
    if (pattern[0] != '/')
        return false;
    AUTO_FREE char *top = xstrndup(pattern, 1 + strcspn(pattern + 1, "/"));
    return strpbrk(top, WILDCARDS) || access(top, F_OK) == 0;
}

static void add_glob(pattern_list *patterns, const char *pattern)
{
    AUTO_TEXT struct text glob = {0};

    text_puts(&glob, is_absolute(pattern) ? "/" : "*/");
    add_translated(&glob, pattern);
    VEC_PUSH(patterns, (struct pattern){.text = text_take(&glob)});
    add_behind_links(patterns, pattern);
}

static bool compile(regex_t *compiled, const char *expression)
{
    return regcomp(compiled, expression, REG_EXTENDED | REG_NOSUB) == 0;
}

/* Like a glob it spans whole names, unless it only says how a path ends. */
static bool add_expression(pattern_list *patterns, const char *pattern)
{
    bool is_ending = pattern[0] != '^' && ends_with(pattern, "$");
    AUTO_FREE char *expression = xformat("%s(%s)($|/)", is_ending ? "" : "(^|/)", pattern + (pattern[0] == '^'));
    regex_t compiled;

    if (!compile(&compiled, expression))
        return false;
    regfree(&compiled);
    VEC_PUSH(patterns, (struct pattern){.text = xstrdup(expression), .is_expression = true});
    return true;
}

static size_t variable_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

/* Puts in the values of ~, $NAME, ${NAME} and $(NAME). False when one isn't set. */
static bool expand(struct text *expanded, const char *pattern)
{
    for (const char *at = pattern; *at;) {
        bool is_home = at == pattern && starts_with(at, "~/");
        size_t brackets = starts_with(at, "${") || starts_with(at, "$(");
        size_t length = *at == '$' ? variable_length(at + 1 + brackets) : 0;

        if (!is_home && !length) {
            text_add(expanded, at++, 1);
            continue;
        }
        AUTO_FREE char *name = is_home ? xstrdup("HOME") : xstrndup(at + 1 + brackets, length);
        const char *value = getenv(name);
        if (!value || !value[0])
            return false;
        text_puts(expanded, value);
        at += 1 + brackets + length;
        at += brackets && *at;
    }
    return true;
}

static bool has_variable(const char *pattern)
{
    return pattern[0] == '$' || starts_with(pattern, "~/") || strstr(pattern, "${") || strstr(pattern, "$(");
}

/* Adds what a pattern that is no shell pattern plainly means, and says what became of it. NULL for any other. */
static const char *add_meaning(pattern_list *patterns, const char *pattern)
{
    AUTO_TEXT struct text meant = {0};

    if (starts_with(pattern, "../") || strstr(pattern, "/../"))
        return "matches nothing; write the path without ..";
    if (has_variable(pattern)) {
        if (!expand(&meant, pattern))
            return "matches nothing, since its variable isn't set; leave out the folders that it stands for";
        add_glob(patterns, text_string(&meant));
        return "is read with this environment's variables; leave out the folders that they stand for";
    }
    if (is_regular_expression(pattern))
        return add_expression(patterns, pattern)
                   ? "is read as a regular expression; write a shell pattern such as kernels/*.cu"
                   : "matches nothing; write a shell pattern such as kernels/*.cu, not a regular expression";
    if (!has_windows_separator(pattern))
        return NULL;
    text_add_replacing(&meant, pattern, "\\", "/");
    add_glob(patterns, meant.data);
    return "is read with slashes for its backslashes; write / between folders";
}

/* Says what is doubtful about it, or gives NULL. */
static const char *add_pattern(pattern_list *patterns, const char *written)
{
    bool excludes = written[0] == '!';
    const char *pattern = written + excludes;
    size_t before = patterns->count;

    if (!pattern[0])
        return "matches nothing; write a pattern, such as kernels/*.cu";
    if (excludes && !before)
        return "matches nothing, since no pattern before it has files to exclude; put * in front";
    add_glob(patterns, pattern); /* Whatever else it looks like, it may be an odd name. */
    const char *doubt = add_meaning(patterns, pattern);
    for (size_t i = before; i < patterns->count; i++)
        patterns->at[i].excludes = excludes;
    return doubt;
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

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

int patterns_add(pattern_list *patterns, const char *value, struct strings *doubts, struct error *err)
{
    bool is_bracketed = (starts_with(value, "[\"") || starts_with(value, "['")) && ends_with(value, "]");
    AUTO_FREE char *list = xstrndup(value + is_bracketed, strlen(value) - (is_bracketed ? 2 : 0));
    const char *at = list + strspn(list, SEPARATORS);
    const char *first = value + (is_quote(value[0]) && value[strlen(value) - 1] == value[0]);

    if (!value[0])
        return error_set(err, -EINVAL, "match needs a pattern, such as kernels/*.cu");
    if (starts_with(first, "../") || starts_with(first, "~/"))
        return error_set(err, -EINVAL, "'%.200s' would match nothing; leave out its first folder", value);
    if (!*at)
        strings_add_owned(doubts, xformat("'%.200s' %s", value, add_pattern(patterns, "")));
    while (*at) {
        const char *quote = is_quote(*at) ? strchr(at + 1, *at) : NULL;
        size_t opening = is_quote(*at), length = quote ? (size_t)(quote - at) + 1 : pattern_length(at);
        AUTO_FREE char *pattern = xstrndup(at + opening, length - opening - (quote != NULL));

        /* What reads as a list may be one odd name after all. */
        if (at == list && at[length] && !quote && *at != '!')
            add_glob(patterns, list);
        const char *doubt = add_pattern(patterns, pattern);
        if (doubt || (opening && !quote))
            strings_add_owned(
                doubts, xformat("'%.200s' %s", pattern, doubt ? doubt : "is read without its quote; close that"));
        at += length + strspn(at + length, SEPARATORS);
    }
    return 0;
}

static bool matches(const struct pattern *pattern, const char *path)
{
    regex_t compiled;

    if (!pattern->is_expression)
        return fnmatch(pattern->text, path, FNM_EXTMATCH | FNM_LEADING_DIR) == 0;
    if (!compile(&compiled, pattern->text))
        return false;
    bool found = regexec(&compiled, path, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

bool patterns_match(const pattern_list *patterns, const char *path)
{
    for (size_t i = patterns->count; i-- > 0;)
        if (matches(&patterns->at[i], path))
            return !patterns->at[i].excludes;
    return false;
}

void patterns_fini(pattern_list *patterns)
{
    VEC_EACH (pattern, patterns)
        free(pattern->text);
    free(patterns->at);
    *patterns = (pattern_list){0};
}
