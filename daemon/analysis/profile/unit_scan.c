#include "profile/unit_scan.h"

#include <ctype.h>
#include <string.h>

#define NOT_NAMES \
    "__attribute__ decltype alignas noexcept static_assert final operator const struct class union enum void " \
    "bool " \
    "char short int long signed unsigned float double"

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static void enter(struct unit_scan *scan, const char *key, enum unit_mention mention)
{
    int known = table_get_index(&scan->unit->definitions, key, strlen(key));

    if (known < 0 || (int)mention > known % UNIT_MENTIONS)
        table_set_index(&scan->unit->definitions, key, strlen(key), UNIT_MENTIONS * scan->file + (int)mention);
}

static int entered_file(const struct unit *unit, const char *key)
{
    int known = table_get_index(&unit->definitions, key, strlen(key));

    return known < 0 ? NO_FILE : known / UNIT_MENTIONS;
}

/* A `using` of one name may stand in any of the library's files, so the one that opens the namespace is better. */
struct unit_lookup unit_scan_look_up(const struct unit *unit, const char *key)
{
    int known = table_get_index(&unit->definitions, key, strlen(key));

    for (size_t i = 0; (known < 0 || known % UNIT_MENTIONS == UNIT_BORROWS) && i < unit->openings.count; i++) {
        const struct unit_opening *opening = &unit->openings.at[i];

        if (!starts_with(key, opening->scope))
            continue;
        /* The opened namespace may lie within the one that opens it. */
        AUTO_FREE char *inner = xformat("%s%s%s", opening->scope, opening->opened, key + strlen(opening->scope));
        int file = entered_file(unit, inner);
        file = file == NO_FILE ? entered_file(unit, inner + strlen(opening->scope)) : file;
        if (file != NO_FILE)
            return (struct unit_lookup){file, opening->file};
    }
    return (struct unit_lookup){entered_file(unit, key), NO_FILE};
}

void unit_scan_name(struct unit_scan *scan, const char *scope, const char *name, size_t length,
                    enum unit_mention mention)
{
    if (!length || scan->file == NO_FILE || scan->unit->files.at[scan->file].is_own || strstr(scope, "detail::"))
        return;
    AUTO_FREE char *qualified = xformat("%s%.*s", scope, (int)length, name);
    AUTO_FREE char *bare = xformat("*%.*s", (int)length, name);
    enter(scan, qualified, mention);
    enter(scan, bare, mention);
}

static void begin_declaration(struct unit_scan *scan)
{
    scan->declared.length = 0;
    scan->is_template = scan->is_device = scan->is_noinline = scan->is_merged = false;
    scan->is_inline = scan->is_namespace = scan->is_extern_block = scan->is_class = scan->is_kernel =
        scan->is_using = false;
}

static void note_name(struct unit_scan *scan)
{
    if (scan->word && !scan->declared.length && !bytes_among(scan->word, scan->word_length, NOT_NAMES))
        text_add(&scan->declared, scan->word, scan->word_length);
}

static void end_declaration(struct unit_scan *scan, enum unit_mention mention)
{
    note_name(scan);
    unit_scan_name(scan, text_string(&scan->scope), scan->declared.data, scan->declared.length, mention);
}

/* At the brace of a function's body. */
static bool is_own_device_template(const struct unit_scan *scan, const char *at)
{
    while (at > scan->unit->text && isspace((unsigned char)at[-1]))
        at--;
    return scan->is_template && scan->is_device && !scan->is_merged && at[-1] == ')' && scan->file != NO_FILE &&
           scan->unit->files.at[scan->file].is_own;
}

static void open_brace(struct unit_scan *scan, const char *line, const char *at)
{
    if ((scan->is_kernel || is_own_device_template(scan, at)) && !scan->parentheses && scan->marker)
        VEC_PUSH(&scan->unit->kernels,
                 (struct unit_kernel){(size_t)(at + 1 - scan->unit->text), (size_t)(at + 1 - line), scan->line,
                                      scan->file, scan->marker, !scan->is_kernel && !scan->is_noinline});
    if (scan->braces || scan->parentheses || !(scan->is_namespace || scan->is_extern_block)) {
        if (!scan->braces && !scan->parentheses)
            end_declaration(scan, UNIT_DEFINES);
        scan->braces++;
    } else {
        VEC_PUSH(&scan->scope_ends, scan->scope.length);
        bool is_named = scan->is_namespace && !scan->is_inline && scan->declared.length;
        if (is_named && !scan->scope.length && scan->file != NO_FILE && !scan->unit->files.at[scan->file].is_own)
            table_set(&scan->unit->namespaces, scan->declared.data, strcspn(scan->declared.data, ":"), scan->unit);
        if (is_named)
            text_add(&scan->scope, scan->declared.data, scan->declared.length);
    }
    if (!scan->parentheses)
        begin_declaration(scan);
}

static void close_brace(struct unit_scan *scan)
{
    if (scan->braces) {
        scan->braces--;
    } else if (scan->scope_ends.count) {
        scan->scope.length = scan->scope_ends.at[--scan->scope_ends.count];
        text_add(&scan->scope, "", 0);
    }
}

static void read_word(struct unit_scan *scan, const char *word, size_t length)
{
    scan->is_kernel |= length == 6 && starts_with(word, "global))");
    scan->is_device |= length == 6 && starts_with(word, "device))");
    scan->is_template |= length == 8 && starts_with(word, "template");
    scan->is_noinline |= (length == 8 || length == 12) && bytes_among(word, length, "noinline __noinline__");
    scan->is_merged |= scan->is_template && bytes_among(word, length, "inline __inline__ constexpr consteval host");
    if (scan->braces || scan->parentheses)
        return;
    if (scan->is_namespace && !starts_with(word, "__attribute__"))
        text_printf(&scan->declared, "%.*s::", (int)length, word);
    scan->is_using |= bytes_among(word, length, "using");
    scan->is_inline |= bytes_among(word, length, "inline");
    scan->is_namespace |= bytes_among(word, length, "namespace");
    scan->is_class |= bytes_among(word, length, "struct class union");
}

/* Outside all braces but those of namespaces, and outside parentheses. */
static void read_outer_mark(struct unit_scan *scan, const char *at)
{
    if (*at == ';' && scan->is_using && scan->is_namespace) {
        if (scan->scope.length && scan->declared.length && scan->file != NO_FILE &&
            !scan->unit->files.at[scan->file].is_own)
            VEC_PUSH(&scan->unit->openings,
                     (struct unit_opening){xstrdup(scan->scope.data), xstrdup(scan->declared.data), scan->file});
    } else if (*at == ';' && scan->is_using) {
        end_declaration(scan, UNIT_BORROWS);
    } else if (*at == ';') {
        end_declaration(scan, scan->is_class ? UNIT_DECLARES : scan->word ? UNIT_DEFINES : UNIT_DECLARES);
    } else if (*at == '>') { /* What came before was of a template's head, or of a type. */
        scan->declared.length *= scan->is_namespace || at[-1] == '-';
    } else if (*at == '=' && !scan->declared.length && !scan->is_namespace) {
        note_name(scan);
        if (!scan->is_class)
            end_declaration(scan, UNIT_DEFINES);
    } else if ((*at == '(' && !scan->is_qualified) || *at == '[' || (*at == ':' && scan->is_class)) {
        note_name(scan);
        if (*at == ':')
            end_declaration(scan, UNIT_DEFINES);
    }
}

static const char *end_of_literal(const char *at, const char *end)
{
    char quote = *at++;

    while (at < end && *at != quote)
        at += *at == '\\' ? 2 : 1;
    return at + 1;
}

static const char *end_of_raw_string(const char *quote)
{
    AUTO_FREE char *closer = xformat(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
    const char *end = strstr(quote, closer);

    return end ? end + strlen(closer) : quote + 1;
}

static const char *read_mark(struct unit_scan *scan, const char *line, const char *at, const char *end)
{
    bool is_outer = !scan->braces && !scan->parentheses, is_scope = at[0] == ':' && at[1] == ':';

    if (*at == '"' && scan->word && bytes_among(scan->word, scan->word_length, "R LR uR UR u8R")) {
        scan->word = NULL;
        return scan->resume = end_of_raw_string(at);
    }
    if (*at == '"' || *at == '\'') {
        scan->is_extern_block = is_outer && scan->word && bytes_among(scan->word, scan->word_length, "extern");
        scan->word = NULL;
        return end_of_literal(at, end);
    }
    if (is_outer && !is_scope)
        read_outer_mark(scan, at);
    if (*at == '{')
        open_brace(scan, line, at);
    else if (*at == '}')
        close_brace(scan);
    else if (*at == ';' && !scan->parentheses)
        begin_declaration(scan);
    scan->parentheses += (*at == '(') - (*at == ')' && scan->parentheses);
    scan->is_qualified = is_scope;
    scan->is_extern_block = false;
    scan->word = NULL;
    return at + 1 + is_scope;
}

void unit_scan_line(struct unit_scan *scan, const char *line, size_t length)
{
    for (const char *at = scan->resume && scan->resume > line ? scan->resume : line, *end = line + length;
         at < end;) {
        const char *word = at;

        if (isspace((unsigned char)*at)) {
            at++;
        } else if (is_word_byte(*at)) {
            while (is_word_byte(*at) || (*at == '\'' && isdigit((unsigned char)*word)))
                at++;
            scan->is_qualified &= !scan->word;
            scan->is_extern_block = false;
            read_word(scan, word, (size_t)(at - word));
            scan->word = word;
            scan->word_length = (size_t)(at - word);
        } else {
            at = read_mark(scan, line, at, end);
        }
    }
}

void unit_scan_fini(struct unit_scan *scan)
{
    text_fini(&scan->scope);
    text_fini(&scan->declared);
    free(scan->scope_ends.at);
}
