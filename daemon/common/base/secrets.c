#include "base/secrets.h"

#include <ctype.h>
#include <string.h>

#define MASK "***"
#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_-"
#define NUMBER_CHARACTERS DIGITS "abcdefABCDEFxXuUlL', "
#define TYPE_WORDS \
    "bool true false char short int long unsigned float double half __half size_t int8_t int16_t int32_t int64_t " \
    "uint8_t uint16_t uint32_t uint64_t"

/* A record's keys, by what their values hold: nothing to mask, source, a command line, or a message that may repeat
 * a secret without its name. */
#define VERBATIM_KEYS "file source cwd output symbol kernel kernels launch question short_kernel template"
#define SOURCE_KEYS "lines patch"
#define COMMAND_KEYS "flags reference_flags retry_flags env"
#define MESSAGE_KEYS "diagnostics explanation summary reason check_first"

/* A shorter value would be found by chance in a compiler's messages, or in a source. */
enum { LEAST_ECHO_BYTES = 4, LEAST_SOURCE_ECHO_BYTES = 8 };
enum { MOST_MEASURE_DIGITS = 6, MOST_SETTING_DIGITS = 3 };

/* In one word of a command a value may hold spaces; in a sentence it ends at one. */
enum setting { IN_WORD, IN_SENTENCE };

/* Owns the secrets that it has found. */
struct masker {
    bool keeps_compiling; /* a secret gives way to a placeholder of the same form, and not to the mask */
    struct strings found;
};

static void masker_fini(struct masker *masker)
{
    strings_fini(&masker->found);
}

#define AUTO_MASKER __attribute__((cleanup(masker_fini)))

/* API_KEY, apiKey and --api-key2 all give "api" and "key". */
static void split_name(const char *name, size_t length, struct strings *parts)
{
    AUTO_TEXT struct text part = {0};

    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)name[i], next = i + 1 < length ? (unsigned char)name[i + 1] : 0;

        if (isalpha(letter))
            text_add(&part, &(char){(char)tolower(letter)}, 1);
        if (part.length && (!isalpha(next) || (islower(letter) && isupper(next))))
            strings_add_owned(parts, text_take(&part));
    }
}

static bool is_small_number(const char *value)
{
    size_t digits = strspn(value, DIGITS);

    return digits && digits <= MOST_MEASURE_DIGITS && !isalnum((unsigned char)value[digits]);
}

/* Kernels sort keys and attend to tokens, so KEY_TYPE=int and MAX_TOKENS=4096 are no secrets. */
static bool names_secret(const char *name, size_t length, const char *value)
{
    size_t prefix = length > 2 && starts_with(name, "-D") ? 2 : 0;
    AUTO_STRINGS struct strings parts = {0};
    bool is_key = false, is_measure = false;

    split_name(name + prefix, length - prefix, &parts);
    VEC_EACH (item, &parts) {
        const char *part = *item;

        if (strstr(part, "secret") || strstr(part, "passw") || strstr(part, "passphrase") ||
            strstr(part, "credential"))
            return true;
        is_key |= (ends_with(part, "key") && !among(part, "monkey donkey turkey hockey")) ||
                  ends_with(part, "token") || among(part, "keys apikeys tokens auth pwd") ||
                  (equals(part, "pass") && item == &parts.at[parts.count - 1] && !is_small_number(value));
        is_measure |= among(part, "bits bytes size len length width dim count n num max min per");
    }
    return is_key && !(is_measure && is_small_number(value)) && !among(parts.at[parts.count - 1], "type t");
}

/* As in --api-key VALUE. After -DKEY, -Ikeys or -lsecret, the next word is no value. */
static bool takes_secret(const char *option, size_t length, const char *value)
{
    return length > 2 && option[0] == '-' && !isupper((unsigned char)option[1]) && option[1] != 'l' &&
           strspn(option, NAME_CHARACTERS) >= length && value[0] != '-' && names_secret(option, length, value);
}

/* Whether another option or NAME=VALUE of a list begins here. */
static bool begins_item(const char *at)
{
    size_t length = strspn(at, NAME_CHARACTERS);

    return at[0] == '-' || (length && at[length] == '=' && at[length + 1] && at[length + 1] != '=');
}

static size_t value_length(const char *value, const char *separators, enum setting setting)
{
    const char *at = value;

    for (char quote = '\0'; *at; at++) {
        if (*at == '\\' && at[1] && !quote && !strchr("\"'", at[1]))
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("\"'", *at) && at <= value + 1 && strchr(at + 1, *at))
            quote = *at;
        else if (!quote && ((strchr(separators, *at) && begins_item(at + 1)) ||
                            (setting == IN_SENTENCE && strchr(SPACES, *at))))
            break;
    }
    return (size_t)(at - value);
}

/* `authority` follows "://". A web address with only a user carries a token there. Gives NULL for none. */
static const char *find_password(const char *authority, bool is_web, size_t *length)
{
    size_t user = strcspn(authority, ":/@" SPACES);
    const char *start = authority[user] == ':' ? authority + user + 1 : authority;
    bool is_port = start != authority && strspn(start, DIGITS) && start[strspn(start, DIGITS)] == '/';
    const char *end = start + strcspn(start, "@" SPACES);

    if (*end != '@' || is_port || (start == authority && (!is_web || authority[user] != '@')))
        return NULL;
    end = memrchr(end, '@', strcspn(end, "/,\"" SPACES)); /* The password may hold an @ of its own. */
    *length = (size_t)(end - start);
    return start;
}

/* As in -DKEY=80 and -DSORT_KEY=float, which choose the code that is compiled. */
static bool is_setting(const char *value, size_t length)
{
    return (length <= MOST_SETTING_DIGITS && strspn(value, DIGITS) >= length) ||
           bytes_among(value, length, TYPE_WORDS);
}

/* A number stays a number, a name a name, and a string a string, each of its old length. */
static void add_placeholder(struct text *text, const char *secret, size_t length)
{
    bool is_number = isdigit((unsigned char)secret[0]) && strspn(secret, NUMBER_CHARACTERS) >= length;

    for (size_t i = 0; i < length; i++) {
        bool is_kept = is_setting(secret, length) || strchr("\"'\\," SPACES, secret[i]) ||
                       (is_number && (strchr("xXuUlL", secret[i]) ||
                                      (secret[i] == '0' && tolower((unsigned char)secret[i + 1]) == 'x')));
        bool is_escaped = i && secret[i - 1] == '\\';

        text_add(text, is_kept ? &secret[i] : is_number ? "1" : is_escaped ? "n" : "x", 1);
    }
}

static void add_mask(struct text *masked, const char *secret, size_t length, struct masker *masker)
{
    size_t lead = strspn(secret, "\\\"'");

    if (masker->keeps_compiling)
        add_placeholder(masked, secret, length);
    else
        text_puts(masked, MASK);
    while (length > lead && strchr("\\\"'", secret[length - 1]))
        length--;
    if (length >= lead + LEAST_ECHO_BYTES)
        strings_add_owned(&masker->found, xstrndup(secret + lead, length - lead));
}

/* The caller frees the result. */
static char *mask_text(const char *text, enum setting setting, struct masker *masker)
{
    struct text masked = {0};

    while (*text) {
        size_t name = strspn(text, NAME_CHARACTERS), length = 0;
        bool is_in_query = masked.length && strchr("?&", masked.data[masked.length - 1]);
        const char *after = text + name, *secret = NULL;

        if (starts_with(after, "://")) {
            secret = find_password(after + 3, bytes_among(text, name, "http https"), &length);
        } else if (name && *after &&
                   (*after == '=' ? names_secret(text, name, after + 1)
                                  : strchr(" ,", *after) && (takes_secret(text, name, after + 1) ||
                                                             bytes_among(text, name, "Bearer")))) {
            secret = after + 1;
            length = value_length(secret, is_in_query ? "&, " : ", ", setting);
        }
        const char *plain_end = length ? secret : name ? after : text + 1;

        text_add(&masked, text, (size_t)(plain_end - text));
        if (length)
            add_mask(&masked, secret, length, masker);
        text = plain_end + length;
    }
    return text_take(&masked);
}

/* `previous` is the word before it, or NULL. The caller frees the result. */
static char *mask_word(const char *word, const char *previous, struct masker *masker)
{
    struct text masked = {0};

    if (!previous || !takes_secret(previous, strlen(previous), word))
        return mask_text(word, IN_WORD, masker);
    add_mask(&masked, word, strlen(word), masker);
    return text_take(&masked);
}

/* Takes the quotes off one word, and gives its end. Nothing is expanded, and an open quote runs to the end. */
static const char *read_word(const char *at, struct text *word)
{
    for (char quote = '\0'; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == quote) {
            quote = '\0';
        } else if (!quote && strchr("\"'", *at)) {
            quote = *at;
        } else {
            at += *at == '\\' && at[1] && quote != '\'';
            text_add(word, at, 1);
        }
    }
    return at;
}

static char *mask_command(const char *line, struct masker *masker)
{
    AUTO_FREE char *previous = NULL;
    struct text masked = {0};

    while (*line) {
        AUTO_TEXT struct text word = {0};
        const char *start = line + strspn(line, SPACES), *end = read_word(start, &word);
        AUTO_FREE char *shown = mask_word(text_string(&word), previous, masker);
        bool changed = !equals(shown, text_string(&word));

        text_add(&masked, line, (size_t)((changed ? start : end) - line));
        if (changed)
            text_add_shell_word(&masked, shown);
        free(previous);
        previous = text_take(&word);
        line = end;
    }
    return text_take(&masked);
}

char *secrets_mask_flags(const char *flags)
{
    AUTO_MASKER struct masker masker = {0};

    return mask_command(flags, &masker);
}

/* A hash table has an EMPTY_KEY, which is no secret even when it is a long number. */
static bool names_credential(const char *name, size_t length)
{
    static const char *const marks[] = {"secret", "passw",  "passphrase", "credential", "api",
                                        "auth",   "access", "licen",      "private"};
    AUTO_FREE char *word = xstrndup(name, length);

    for (size_t i = 0; i < COUNT(marks); i++)
        if (strcasestr(word, marks[i]))
            return true;
    return false;
}

/* Up to the closing quote, or the end of the line. */
static size_t string_length(const char *inside)
{
    size_t length = 0;

    while (inside[length] && !strchr("\"\r\n", inside[length]))
        length += inside[length] == '\\' && inside[length + 1] && inside[length + 1] != '\n' ? 2 : 1;
    return length;
}

/* The text of the string literal that begins here, or NULL for none. Strings that follow one another are one. */
static const char *read_literal(const char *at, size_t *length)
{
    size_t prefix = strspn(at, "LuU8R");
    const char *inside = at + prefix + 1;

    if (at[prefix] != '"')
        return NULL;
    size_t delimiter = strcspn(inside, "(\"" SPACES);
    if (prefix && at[prefix - 1] == 'R' && inside[delimiter] == '(') {
        AUTO_FREE char *closing = xformat(")%.*s\"", (int)delimiter, inside);
        const char *text = inside + delimiter + 1, *end = strstr(text, closing);

        *length = end ? (size_t)(end - text) : strcspn(text, "\r\n");
        return text;
    }
    const char *end = inside + string_length(inside);
    for (const char *next; *end == '"' && *(next = end + 1 + strspn(end + 1, "\\" SPACES)) == '"';)
        end = next + 1 + string_length(next + 1);
    *length = (size_t)(end - inside);
    return inside;
}

enum surroundings { IN_CODE, IN_STRING, IN_COMMENT };

/* The value that a name like a secret's is given in source, or NULL. */
static const char *find_literal(const char *name, size_t name_length, enum surroundings where, size_t *length)
{
    const char *after = name + name_length;

    if (where == IN_STRING && *after == '"' && after[1] && strchr(":,]", after[1])) {
        after += 2; /* as in {"password", "..."} */
        where = IN_CODE;
    }
    after += *after == '[' ? strcspn(after, "]\"\n") : 0;
    const char *value = after + strspn(after, "] \t=:({");
    if (!names_secret(name, name_length, value))
        return NULL;
    bool may_go_on_below = *value == '\\' || memchr(after, '=', (size_t)(value - after));
    const char *literal = where == IN_STRING
                              ? NULL
                              : read_literal(value + (may_go_on_below ? strspn(value, "\\" SPACES) : 0), length);
    if (literal)
        return literal;
    if (!names_credential(name, name_length) || *value == '%')
        return NULL;
    if (where != IN_CODE && strcspn(after, "=:") < (size_t)(value - after)) {
        *length = strcspn(value, "\"\\&" SPACES);
        return value;
    }
    *length = isdigit((unsigned char)*value) ? strspn(value, NUMBER_CHARACTERS) : 0;
    return *length > MOST_MEASURE_DIGITS ? value : NULL;
}

static enum surroundings step_over(enum surroundings where, const char *at)
{
    if (*at == '\n' || (where == IN_COMMENT && starts_with(at, "*/")))
        return IN_CODE;
    if (where == IN_CODE && (starts_with(at, "//") || starts_with(at, "/*")))
        return IN_COMMENT;
    return *at != '"' || where == IN_COMMENT ? where : where == IN_CODE ? IN_STRING : IN_CODE;
}

static char *mask_literals(const char *source, struct masker *masker)
{
    enum surroundings where = IN_CODE;
    struct text masked = {0};

    while (*source) {
        size_t name = 0, length = 0;

        while (isalnum((unsigned char)source[name]) || source[name] == '_')
            name++;
        const char *secret =
            !name ? NULL
            : starts_with(source + name, "://")
                ? find_password(source + name + 3, bytes_among(source, name, "http https"), &length)
                : find_literal(source, name, where, &length);
        const char *plain_end = secret && length ? secret : name ? source + name : source + 1;

        text_add(&masked, source, (size_t)(plain_end - source));
        for (; source < plain_end; source++)
            where = step_over(where, source);
        if (secret && length) {
            add_mask(&masked, source, length, masker);
            source += length;
        }
    }
    return text_take(&masked);
}

char *secrets_mask_source(const char *source)
{
    AUTO_MASKER struct masker masker = {0};

    return mask_literals(source, &masker);
}

static void mask_source(json_t *value)
{
    AUTO_FREE char *masked = json_is_string(value) ? secrets_mask_source(json_string_value(value)) : NULL;

    if (masked)
        json_string_set(value, masked);
    JSON_EACH (line, value)
        mask_source(line);
}

static void mask_words(json_t *words, struct masker *masker)
{
    const char *previous = NULL;

    JSON_EACH (word, words) {
        AUTO_FREE char *masked = mask_word(json_string_value(word), previous, masker);

        json_string_set(word, masked);
        previous = json_string_value(word);
    }
}

/* `key` is the one that the value stands under. Messages are only gathered, until every secret is known. */
static void mask_value(json_t *value, const char *key, struct masker *masker, json_t *messages)
{
    const char *inner_key;
    json_t *inner;

    if (among(key, VERBATIM_KEYS))
        return;
    if (among(key, SOURCE_KEYS)) {
        mask_source(value);
    } else if (json_is_string(value) && among(key, MESSAGE_KEYS)) {
        json_array_append(messages, value);
    } else if (json_is_string(value)) {
        AUTO_FREE char *masked = among(key, COMMAND_KEYS)
                                     ? mask_command(json_string_value(value), masker)
                                     : mask_text(json_string_value(value), IN_SENTENCE, masker);

        json_string_set(value, masked);
    } else if (json_is_string_array(value)) {
        mask_words(value, masker);
    } else {
        JSON_EACH (item, value)
            mask_value(item, key, masker, messages);
        json_object_foreach (value, inner_key, inner)
            mask_value(inner, equals(key, "env") ? key : inner_key, masker, messages);
    }
}

/* A compiler quotes lines, and a macro's value without its name. */
static void mask_message(json_t *message, const struct masker *masker)
{
    VEC_EACH (secret, &masker->found) {
        AUTO_TEXT struct text replaced = {0};

        text_add_replacing(&replaced, json_string_value(message), *secret, MASK);
        json_string_set(message, text_string(&replaced));
    }
    AUTO_MASKER struct masker own = {0};
    AUTO_FREE char *masked = mask_text(json_string_value(message), IN_SENTENCE, &own);
    json_string_set(message, masked);
    mask_source(message);
}

static int compare_longer_first(const void *a, const void *b)
{
    size_t left = strlen(*(char *const *)a), right = strlen(*(char *const *)b);

    return (left < right) - (left > right);
}

void secrets_mask_record(json_t *record)
{
    AUTO_MASKER struct masker masker = {0};
    json_auto_t *messages = json_array();

    mask_value(record, "", &masker, messages);
    VEC_SORT(&masker.found, compare_longer_first); /* One secret may hold another. */
    JSON_EACH (message, messages)
        mask_message(message, &masker);
}

char *secrets_replace_in_command(const char *command)
{
    AUTO_MASKER struct masker masker = {.keeps_compiling = true};

    return mask_command(command, &masker);
}

char *secrets_replace_in_source(const char *source, const char *command)
{
    AUTO_MASKER struct masker of_source = {.keeps_compiling = true}, masker = {.keeps_compiling = true};
    char *replaced = mask_literals(source, &of_source);

    free(mask_command(command, &masker));
    VEC_SORT(&masker.found, compare_longer_first);
    VEC_EACH (secret, &masker.found) {
        AUTO_TEXT struct text placeholder = {0};

        add_placeholder(&placeholder, *secret, strlen(*secret));
        for (char *at = replaced; placeholder.length >= LEAST_SOURCE_ECHO_BYTES && (at = strstr(at, *secret));
             at += placeholder.length)
            memcpy(at, placeholder.data, placeholder.length);
    }
    return replaced;
}
