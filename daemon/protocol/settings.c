#include "protocol/settings.h"

#include "base/files.h"
#include "base/units.h"

#include <errno.h>
#include <fnmatch.h>
#include <ini.h>
#include <string.h>
#include <strings.h>

enum { MOST_LINE_BYTES = 190 }; /* inih's */
enum value_type { SIZE, DURATION, NUMBER, SWITCH, PLACE, TEXT };

#define AT(field) offsetof(struct settings, field)

static const struct setting {
    const char *section, *key, *variable;
    enum value_type type;
    size_t offset;
} known[] = {
    {"limits", "mem", "PTXWATCH_MEM", SIZE, AT(limits.memory_bytes)},
    {"limits", "time", "PTXWATCH_TIME", DURATION, AT(limits.wall_s)},
    {"limits", "cpu", "PTXWATCH_CPU", DURATION, AT(limits.cpu_s)},
    {"why", "auto", "PTXWATCH_AUTO_WHY", SWITCH, AT(auto_why)},
    {"why", "budget", NULL, DURATION, AT(why_budget_s)},
    {"why", "slots", NULL, NUMBER, AT(probe_slots)},
    {"daemon", "jobs", NULL, NUMBER, AT(jobs)},
    {"daemon", "pool-mem", NULL, SIZE, AT(pool_bytes)},
    {"daemon", "drain", NULL, DURATION, AT(drain_s)},
    {"history", "max-age", NULL, DURATION, AT(history_age_s)},
    {"history", "max-size", NULL, SIZE, AT(history_bytes)},
    {"slurm", "compile-on", "PTXWATCH_COMPILE_ON", PLACE, AT(slurm.compiles)},
    {"slurm", "probe-on", NULL, PLACE, AT(slurm.probes)},
    {"slurm", "run-on", NULL, PLACE, AT(slurm.runs)},
    {"slurm", "partition", NULL, TEXT, AT(slurm.partition)},
    {"slurm", "gpu-partition", NULL, TEXT, AT(slurm.gpu_partition)},
    {"slurm", "account", NULL, TEXT, AT(slurm.account)},
    {"slurm", "gres", NULL, TEXT, AT(slurm.gres)},
    {"slurm", "srun-options", NULL, TEXT, AT(slurm.options)},
    {"slurm", "slot-mem", NULL, SIZE, AT(slurm.slot_bytes)},
};

static int parse_switch(const char *value, bool *on, struct error *err)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};

    for (size_t i = 0; i < COUNT(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *on = i % 2;
            return 0;
        }
    }
    return error_set(err, -EINVAL, "'%s' is neither on nor off; write 1 or 0", value);
}

static int parse(enum value_type type, const char *value, void *field, struct error *err)
{
    switch (type) {
    case SIZE:
        return units_parse_size(value, field, err);
    case DURATION:
        return units_parse_duration(value, field, err);
    case NUMBER:
        return units_parse_count(value, 4096, field, err);
    case SWITCH:
        return parse_switch(value, field, err);
    case PLACE:
        *(bool *)field = strcasecmp(value, "slurm") == 0;
        if (!*(bool *)field && strcasecmp(value, "local") != 0)
            return error_set(err, -EINVAL, "'%s' is no executor; write local or slurm", value);
        return 0;
    default:
        free(*(char **)field);
        *(char **)field = xstrdup(value);
        return 0;
    }
}

/* A limit goes into `limits`, and anything else into the settings. */
static int apply(struct settings *settings, struct limits *limits, const struct setting *setting, const char *value,
                 struct error *err)
{
    char *field = equals(setting->section, "limits") ? (char *)limits + (setting->offset - AT(limits))
                                                     : (char *)settings + setting->offset;

    return parse(setting->type, value, field, err);
}

static const struct setting *find(const char *key)
{
    for (size_t i = 0; i < COUNT(known); i++)
        if (strcasecmp(known[i].key, key) == 0)
            return &known[i];
    return NULL;
}

static int refuse_key(const char *key, struct error *err)
{
    AUTO_TEXT struct text list = {0};

    for (size_t i = 0; i < COUNT(known); i++) {
        if (i == 0 || !equals(known[i].section, known[i - 1].section))
            text_printf(&list, "; [%s]", known[i].section);
        text_printf(&list, " %s", known[i].key);
    }
    return error_set(err, -EINVAL, "unknown setting '%s'; there are [rule] match mem time cpu retry%s", key,
                     list.data);
}

struct config_reader {
    struct settings *settings;
    struct error *err;
    const char *rest;  /* of the text */
    bool has_rule;     /* this section has had its `match` */
    bool rule_is_bare; /* and nothing else, so another `match` joins it */
};

static int add_pattern(struct config_reader *reader, const char *value)
{
    struct settings *settings = reader->settings;
    bool is_quoted = strlen(value) > 2 && strchr("\"'", value[0]) && value[strlen(value) - 1] == value[0];
    AUTO_FREE char *pattern = xstrndup(value + is_quoted, strlen(value) - (is_quoted ? 2 : 0));

    if (!value[0])
        return error_set(reader->err, -EINVAL, "match needs a pattern, such as kernels/*.cu");
    if (starts_with(pattern, "../") || starts_with(pattern, "~/"))
        return error_set(reader->err, -EINVAL, "'%s' would match nothing; leave out its first folder", pattern);
    if (!reader->has_rule || !reader->rule_is_bare)
        VEC_PUSH(&settings->rules, (struct rule){.retries = json_array()});
    reader->has_rule = reader->rule_is_bare = true;
    strings_add_owned(
        &settings->rules.at[settings->rules.count - 1].patterns,
        xformat("%s%s", pattern[0] == '/' ? "" : "*/", pattern + (starts_with(pattern, "./") ? 2 : 0)));
    return 0;
}

static int set_in_rule(struct config_reader *reader, const char *key, const char *value)
{
    struct settings *settings = reader->settings;
    const struct setting *setting = find(key);
    AUTO_STRINGS struct strings flags = {0};

    if (strcasecmp(key, "match") == 0)
        return add_pattern(reader, value);
    if (!reader->has_rule)
        return error_set(reader->err, -EINVAL, "a rule begins with match = PATTERN");
    reader->rule_is_bare = false;
    struct rule *rule = &settings->rules.at[settings->rules.count - 1];
    if (setting && equals(setting->section, "limits"))
        return apply(settings, &rule->limits, setting, value, reader->err);
    if (strcasecmp(key, "retry") != 0)
        return error_set(reader->err, -EINVAL, "a rule has match, mem, time, cpu and retry, but no '%s'", key);
    if (value[0] != '-' || !strings_add_shell_words(&flags, value))
        return error_set(reader->err, -EINVAL, "retry takes the flags to add, as in retry = -Xptxas -O1");
    return json_array_append_new(rule->retries, json_of_strings(flags.at));
}

static int on_config_value(void *data, const char *section, const char *key, const char *value)
{
    struct config_reader *reader = data;
    const struct setting *setting = find(key);
    AUTO_FREE char *uncommented = xstrndup(value, strcspn(value, "#"));

    if (reader->err->code)
        return 1;
    for (size_t end = strlen(uncommented); end > 0 && strchr(" \t", uncommented[end - 1]); end--)
        uncommented[end - 1] = '\0';
    if (strncasecmp(section, "rule", 4) == 0)
        return set_in_rule(reader, key, uncommented) == 0;
    if (!setting)
        return !refuse_key(key, reader->err);
    if (section[0] && strcasecmp(section, setting->section) != 0)
        return !error_set(reader->err, -EINVAL, "'%s' belongs under [%s]", key, setting->section);
    return apply(reader->settings, &reader->settings->limits, setting, uncommented, reader->err) == 0;
}

/* inih would read an indented line as the continuation of the one before, and the end of a long one as the next. */
static char *next_line(char *line, int size, void *data)
{
    struct config_reader *reader = data;
    const char *start = reader->rest + strspn(reader->rest, " \t");
    size_t length = strcspn(start, "\r\n");

    if (!*start)
        return NULL;
    reader->rest = start + length + (starts_with(start + length, "\r\n") ? 2 : start[length] != '\0');
    reader->has_rule &= start[0] != '[';
    bool too_long = start[0] != ';' && strcspn(start, "#\r\n") > MOST_LINE_BYTES;
    if (too_long && !reader->err->code)
        error_set(reader->err, -EINVAL, "a line may hold at most %d bytes", MOST_LINE_BYTES);
    snprintf(line, (size_t)size, "%.*s\n", length < MOST_LINE_BYTES ? (int)length : MOST_LINE_BYTES,
             too_long ? "?" : start);
    return line;
}

static int load_config(struct settings *settings, const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    int rc = files_read(path, MIB, &content, err);

    if (rc < 0)
        return rc == -ENOENT || rc == -ENOTDIR || rc == -EACCES ? 0 : rc;
    if (strlen(content.data) != content.length)
        return error_set(err, -EINVAL, "%s holds NUL bytes; save it as UTF-8", path);
    struct config_reader reader = {settings, err, content.data, false, false};
    err->code = 0;
    int bad_line = ini_parse_stream(next_line, &reader, on_config_value, &reader);
    if (bad_line && !err->code)
        error_set(err, -EINVAL, "expected [section] or key = value");
    return bad_line ? error_wrap(err, "%s:%d", path, bad_line) : 0;
}

static int apply_variable(struct settings *settings, const struct setting *setting, const char *value,
                          struct error *err)
{
    if (value && value[0] && apply(settings, &settings->chosen, setting, value, err) < 0)
        return error_wrap(err, "%s", setting->variable);
    return 0;
}

int settings_load(struct settings *settings, const char *config_path, struct error *err)
{
    *settings = (struct settings){.auto_why = true, .why_budget_s = 600, .drain_s = 60};
    int rc = load_config(settings, config_path, err);
    for (size_t i = 0; i < COUNT(known) && rc == 0; i++)
        if (known[i].variable)
            rc = apply_variable(settings, &known[i], getenv(known[i].variable), err);
    return rc;
}

int settings_read_variables(struct settings *settings, const json_t *variables, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; i < COUNT(known) && rc == 0; i++)
        if (known[i].variable)
            rc = apply_variable(settings, &known[i], json_get_string(variables, known[i].variable), err);
    return rc;
}

int settings_read_options(struct settings *settings, const json_t *options, struct error *err)
{
    for (size_t i = 0; i < COUNT(known); i++) {
        const char *value = json_get_string(options, known[i].key);

        if (value && apply(settings, &settings->chosen, &known[i], value, err) < 0)
            return error_wrap(err, "--%s", known[i].key);
    }
    return 0;
}

int settings_load_with(struct settings *settings, const char *config_path, const json_t *options, struct error *err)
{
    int rc = settings_load(settings, config_path, err);

    return rc < 0 ? rc : settings_read_options(settings, options, err);
}

void settings_fini(struct settings *settings)
{
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i].type == TEXT)
            free_pointer_at((char *)settings + known[i].offset);
    VEC_EACH (rule, &settings->rules) {
        strings_fini(&rule->patterns);
        json_decref(rule->retries);
    }
    free(settings->rules.at);
    *settings = (struct settings){0};
}

struct limits settings_limits_for(const struct settings *settings, const struct strings *sources,
                                  const json_t **retries)
{
    struct limits limits = settings->limits;

    VEC_EACH (rule, &settings->rules) {
        bool matches = false;

        VEC_EACH (source, sources)
            VEC_EACH (pattern, &rule->patterns)
                matches |= fnmatch(*pattern, *source, 0) == 0;
        if (!matches)
            continue;
        limits_override(&limits, &rule->limits);
        if (retries && json_array_size(rule->retries))
            *retries = rule->retries;
    }
    limits_override(&limits, &settings->chosen);
    return limits;
}

void settings_clear_environment(void)
{
    unsetenv("PTXWATCH_BUILD_ID");
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i].variable)
            unsetenv(known[i].variable);
}
