#include "protocol/job_record.h"

#define MOST_SECONDS 1e12

static const char *const outcome_names[] = {
    [JOB_OK] = "ok",
    [JOB_ERROR] = "error",
    [JOB_MEMORY_LIMIT] = "memory_limit",
    [JOB_TIME_LIMIT] = "time_limit",
    [JOB_CPU_LIMIT] = "cpu_limit",
    [JOB_CRASHED] = "crashed",
    [JOB_CANCELLED] = "cancelled",
    [JOB_LOST] = "lost",
};

enum type { STRING, WORDS, TREE, SWITCH, FACT, COUNTER, NUMBER, SECONDS, OUTCOME, BUILD, LIMITS };

/* A field of any other type doesn't compile until it is named here, and the three switches below handle it. */
/* clang-format off */
#define TYPE_OF(name) \
    _Generic(((struct job_record *)NULL)->name, \
        char *: STRING, struct strings: WORDS, json_t *: TREE, bool: SWITCH, enum job_fact: FACT, \
        int64_t: COUNTER, int: NUMBER, double: SECONDS, enum job_outcome: OUTCOME, struct job_build: BUILD, \
        struct limits *: LIMITS)
/* clang-format on */
#define DESCRIBE_REQUEST(type, name, key) {key, offsetof(struct job_record, name), TYPE_OF(name), false},
#define DESCRIBE_RESULT(type, name, key) {key, offsetof(struct job_record, name), TYPE_OF(name), true},

static const struct field {
    const char *key;
    size_t offset;
    enum type type;
    bool is_result;
} fields[] = {JOB_REQUEST_FIELDS(DESCRIBE_REQUEST) JOB_RESULT_FIELDS(DESCRIBE_RESULT)};

static void *place_of(const struct job_record *record, const struct field *field)
{
    return (char *)record + field->offset;
}

/* Into a place that owns nothing. A NULL `value` makes it unknown. */
static void read_value(void *place, enum type type, json_t *value)
{
    switch (type) {
    case STRING:
        *(char **)place = json_bytes(value);
        break;
    case WORDS:
        *(struct strings *)place = (struct strings){0};
        json_to_strings(value, place);
        break;
    case TREE:
        *(json_t **)place = json_is_null(value) ? NULL : json_incref(value);
        break;
    case SWITCH:
        *(bool *)place = json_is_true(value);
        break;
    case FACT:
        *(enum job_fact *)place = json_is_boolean(value) ? job_fact_of(json_is_true(value)) : JOB_FACT_UNKNOWN;
        break;
    case COUNTER:
        *(int64_t *)place = json_integer_value(value);
        break;
    case NUMBER:
        *(int *)place = json_is_integer(value) ? (int)json_integer_value(value) : JOB_UNKNOWN;
        break;
    case SECONDS:
        *(double *)place = json_is_number(value) ? json_number_value(value) : JOB_UNKNOWN;
        break;
    case OUTCOME:
        *(enum job_outcome *)place = job_outcome_named(json_string_value(value));
        break;
    case BUILD:
        *(struct job_build *)place =
            (struct job_build){json_get_bytes(value, "key"), json_get_bytes(value, "name")};
        break;
    case LIMITS:
        *(struct limits **)place = json_is_object(value) ? xcalloc(1, sizeof(struct limits)) : NULL;
        if (json_is_object(value))
            limits_read(*(struct limits **)place, value, &(struct error){0});
        break;
    }
}

static json_t *json_of_build(const struct job_build *build)
{
    return build->key
               ? json_pack("{s:o,s:o}", "key", json_of_string(build->key), "name", json_of_string(build->name))
               : json_null();
}

/* Gives a new reference, which is JSON's null for what is unknown. */
static json_t *write_value(const void *place, enum type type)
{
    switch (type) {
    case STRING:
        return json_of_string(*(char *const *)place);
    case WORDS:
        return json_of_strings(((const struct strings *)place)->at);
    case TREE:
        return *(json_t *const *)place ? json_incref(*(json_t *const *)place) : json_null();
    case SWITCH:
        return json_boolean(*(const bool *)place);
    case FACT:
        return *(const enum job_fact *)place ? json_boolean(*(const enum job_fact *)place == JOB_FACT_TRUE)
                                             : json_null();
    case COUNTER:
        return *(const int64_t *)place ? json_integer(*(const int64_t *)place) : json_null();
    case NUMBER:
        return json_of_known(*(const int *)place);
    case SECONDS: /* An import may hold any number, and one that is too large to round is no job's time. */
        return *(const double *)place < MOST_SECONDS ? json_of_seconds(*(const double *)place) : json_null();
    case OUTCOME:
        return json_of_string(job_outcome_name(*(const enum job_outcome *)place));
    case BUILD:
        return json_of_build(place);
    case LIMITS:
        return *(struct limits *const *)place ? limits_json(*(struct limits *const *)place) : json_null();
    }
    return NULL;
}

static void free_value(void *place, enum type type)
{
    switch (type) {
    case STRING:
    case LIMITS:
        free_pointer_at(place);
        break;
    case WORDS:
        strings_fini(place);
        break;
    case TREE:
        json_decref(*(json_t **)place);
        break;
    case BUILD:
        free(((struct job_build *)place)->key);
        free(((struct job_build *)place)->name);
        break;
    case SWITCH:
    case FACT:
    case COUNTER:
    case NUMBER:
    case SECONDS:
    case OUTCOME:
        break;
    }
}

struct job_record *job_record_read(const json_t *json)
{
    struct job_record *record = xcalloc(1, sizeof(*record));

    for (const struct field *field = fields; field < fields + COUNT(fields); field++)
        read_value(place_of(record, field), field->type, json_object_get(json, field->key));
    return record;
}

struct job_record *job_record_new(void)
{
    return job_record_read(NULL);
}

/* What is unknown is left out, but for the keys that clients of the socket expect to find, if only as null. */
static bool is_written_as_null(const struct job_record *record, const char *key)
{
    return equals(key, "output") || (record->outcome != JOB_UNFINISHED && among(key, "id exit_code peak_bytes"));
}

json_t *job_record_json(const struct job_record *record)
{
    json_t *json = json_object();

    for (const struct field *field = fields; field < fields + COUNT(fields); field++) {
        json_t *value = write_value(place_of(record, field), field->type);

        if (!json_is_null(value) || is_written_as_null(record, field->key))
            json_object_set_new_nocheck(json, field->key, value);
    }
    return json;
}

void job_record_take_result(struct job_record *record, const struct job_record *from)
{
    for (const struct field *field = fields; field < fields + COUNT(fields); field++) {
        json_auto_t *value = field->is_result ? write_value(place_of(from, field), field->type) : json_null();

        if (json_is_null(value))
            continue;
        free_value(place_of(record, field), field->type);
        read_value(place_of(record, field), field->type, value);
    }
}

void job_record_free(struct job_record *record)
{
    for (const struct field *field = fields; record && field < fields + COUNT(fields); field++)
        free_value(place_of(record, field), field->type);
    free(record);
}

void job_record_free_at(struct job_record **record)
{
    job_record_free(*record);
}

void job_record_set(char **field, const char *value)
{
    char *copy = value ? xstrdup(value) : NULL;

    free(*field);
    *field = copy;
}

void job_record_set_limits(struct job_record *record, const struct limits *limits)
{
    record->limits = xrealloc(record->limits, sizeof(*limits));
    *record->limits = *limits;
}

void job_record_drop_output(struct job_record *record)
{
    json_decref(record->stdout_text);
    json_decref(record->stderr_text);
    record->stdout_text = record->stderr_text = NULL;
}

enum job_fact job_fact_of(bool is_true)
{
    return is_true ? JOB_FACT_TRUE : JOB_FACT_FALSE;
}

const char *job_outcome_name(enum job_outcome outcome)
{
    return outcome_names[outcome];
}

enum job_outcome job_outcome_named(const char *name)
{
    for (size_t outcome = 0; outcome < COUNT(outcome_names); outcome++)
        if (equals(name, outcome_names[outcome]))
            return (enum job_outcome)outcome;
    return JOB_UNFINISHED;
}

bool job_outcome_is_limit(enum job_outcome outcome)
{
    return outcome == JOB_MEMORY_LIMIT || outcome == JOB_TIME_LIMIT || outcome == JOB_CPU_LIMIT;
}
