#include "protocol/settings.h"

#include "base/files.h"
#include "base/units.h"

#include <errno.h>
#include <ini.h>
#include <string.h>
#include <strings.h>

enum value_type { SIZE, DURATION, NUMBER, SWITCH };

static const struct setting {
    const char *section, *key, *variable;
    enum value_type type;
    size_t offset;
} known[] = {
    {"limits", "mem", "PTXWATCH_MEM", SIZE, offsetof(struct settings, limits.memory_bytes)},
    {"limits", "time", "PTXWATCH_TIME", DURATION, offsetof(struct settings, limits.wall_s)},
    {"limits", "cpu", "PTXWATCH_CPU", DURATION, offsetof(struct settings, limits.cpu_s)},
    {"why", "auto", "PTXWATCH_AUTO_WHY", SWITCH, offsetof(struct settings, auto_why)},
    {"why", "budget", NULL, DURATION, offsetof(struct settings, why_budget_s)},
    {"daemon", "jobs", NULL, NUMBER, offsetof(struct settings, jobs)},
    {"daemon", "pool-mem", NULL, SIZE, offsetof(struct settings, pool_bytes)},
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

static int apply(struct settings *settings, const struct setting *setting, const char *value, struct error *err)
{
    void *field = (char *)settings + setting->offset;

    switch (setting->type) {
    case SIZE:
        return units_parse_size(value, field, err);
    case DURATION:
        return units_parse_duration(value, field, err);
    case NUMBER:
        return units_parse_count(value, 4096, field, err);
    default:
        return parse_switch(value, field, err);
    }
}

static const struct setting *find(const char *key)
{
    for (size_t i = 0; i < COUNT(known); i++)
        if (strcasecmp(known[i].key, key) == 0)
            return &known[i];
    return NULL;
}

static int set_by_key(struct settings *settings, const char *key, const char *value, struct error *err)
{
    const struct setting *setting = find(key);

    if (!setting)
        return error_set(err, -EINVAL,
                         "unknown setting '%s'; there are mem, time and cpu in [limits], auto and budget in [why], "
                         "jobs and pool-mem in [daemon]",
                         key);
    return apply(settings, setting, value, err);
}

struct config_reader {
    struct settings *settings;
    struct error *err;
};

static int on_config_value(void *data, const char *section, const char *key, const char *value)
{
    struct config_reader *reader = data;
    const struct setting *setting = find(key);
    AUTO_FREE char *uncommented = xstrndup(value, strcspn(value, "#"));

    if (reader->err->code)
        return 1;
    for (size_t end = strlen(uncommented); end > 0 && strchr(" \t", uncommented[end - 1]); end--)
        uncommented[end - 1] = '\0';
    if (setting && section[0] && strcasecmp(section, setting->section) != 0)
        return !error_set(reader->err, -EINVAL, "'%s' belongs under [%s]", key, setting->section);
    return set_by_key(reader->settings, key, uncommented, reader->err) == 0;
}

static int load_config(struct settings *settings, const char *path, struct error *err)
{
    AUTO_TEXT struct text content = {0};
    int rc = files_read(path, MIB, &content, err);

    if (rc < 0)
        return rc == -ENOENT || rc == -ENOTDIR || rc == -EACCES ? 0 : rc;
    if (strlen(content.data) != content.length)
        return error_set(err, -EINVAL, "%s holds NUL bytes; save it as UTF-8", path);

    /* inih would read an indented line as the continuation of the one before, and cuts lines at 200 bytes. */
    AUTO_TEXT struct text flush = {0};
    for (const char *line = content.data; *line;) {
        line += strspn(line, " \t");
        size_t length = strcspn(line, "\n");
        text_printf(&flush, "%.*s\n", length < 190 ? (int)length : 190, line);
        line += length + (line[length] != '\0');
    }
    err->code = 0;
    int bad_line = ini_parse_string(text_string(&flush), on_config_value, &(struct config_reader){settings, err});
    if (bad_line && !err->code)
        error_set(err, -EINVAL, "expected [section] or key = value");
    return bad_line ? error_wrap(err, "%s:%d", path, bad_line) : 0;
}

static int apply_variable(struct settings *settings, const struct setting *setting, const char *value,
                          struct error *err)
{
    if (value && value[0] && apply(settings, setting, value, err) < 0)
        return error_wrap(err, "%s", setting->variable);
    return 0;
}

int settings_load(struct settings *settings, const char *config_path, struct error *err)
{
    *settings = (struct settings){.auto_why = true, .why_budget_s = 600};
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

        if (value && apply(settings, &known[i], value, err) < 0)
            return error_wrap(err, "--%s", known[i].key);
    }
    return 0;
}

void settings_clear_environment(void)
{
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i].variable)
            unsetenv(known[i].variable);
}
