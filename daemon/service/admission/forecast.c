#include "admission/forecast.h"

#include "base/path.h"
#include "base/units.h"

#include <string.h>
#include <xxhash.h>

enum { SETS = 16384, WAYS = 4 };

#define MARGIN 1.04
#define STOPPED_MARGIN 1.5
#define NEWEST_NEIGHBOURS_WEIGHT 0.3F

/* Memory is for one pipeline. */
struct memory {
    uint64_t key;
    float bytes, seconds;
};

uint64_t forecast_key(const char *text, uint64_t seed)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) | 1 : 0;
}

struct kin forecast_kin(const json_t *record)
{
    const json_t *argv = json_object_get(record, "argv");
    const char *file = json_get_string(record, "file"), *program = json_string_value(json_array_get(argv, 0));
    uint64_t project = forecast_key(json_get_string(record, "project"), 0);
    struct kin kin = {.pipelines = (int)json_get_integer(record, "pipelines"), .guess_bytes = 32 * MIB};

    kin.pipelines = kin.pipelines > 1 ? kin.pipelines : 1;
    if (!file) {
        JSON_EACH (word, argv)
            kin.keys[SAME_COMPILE] = forecast_key(json_string_value(word), kin.keys[SAME_COMPILE]);
        kin.keys[SAME_PROGRAM] = forecast_key(program, SAME_PROGRAM);
        return kin;
    }
    AUTO_FREE char *folder = path_folder(file);
    kin.keys[SAME_FILE] = forecast_key(file, project);
    kin.keys[SAME_COMPILE] = forecast_key(json_get_string(record, "flags"), kin.keys[SAME_FILE]);
    kin.keys[SAME_FOLDER] = forecast_key(folder, project + SAME_FOLDER);
    kin.keys[SAME_BUILD] = forecast_key(json_get_string(json_object_get(record, "build"), "key"), SAME_BUILD);
    kin.guess_bytes = ends_with(file, ".ptx") ? 64 * MIB : 220 * MIB; /* An empty file's, in the host compiler. */
    return kin;
}

static struct memory *find(const struct forecast *forecast, uint64_t key)
{
    struct memory *set = forecast->memories && key ? &forecast->memories[(key >> 8) % SETS * WAYS] : NULL;

    for (int way = 0; set && way < WAYS; way++)
        if (set[way].key == key)
            return &set[way];
    return NULL;
}

/* The newest of a set comes first, and the oldest makes room. */
static void remember(struct forecast *forecast, struct memory memory)
{
    if (!memory.key)
        return;
    if (!forecast->memories)
        forecast->memories = xcalloc((size_t)SETS * WAYS, sizeof(struct memory));
    struct memory *set = &forecast->memories[(memory.key >> 8) % SETS * WAYS], *old = find(forecast, memory.key);
    memmove(set + 1, set, (size_t)(old ? old - set : WAYS - 1) * sizeof(*set));
    *set = memory;
}

struct need forecast_need(const struct forecast *forecast, const struct kin *kin)
{
    for (int kinship = 0; kinship < KINSHIP_COUNT; kinship++) {
        const struct memory *memory = find(forecast, kin->keys[kinship]);

        if (memory)
            return (struct need){(int64_t)(MARGIN * memory->bytes) * kin->pipelines,
                                 kinship == SAME_COMPILE ? memory->seconds : 0, kinship == SAME_COMPILE};
    }
    return (struct need){.bytes = kin->guess_bytes * kin->pipelines};
}

void forecast_warn_neighbours(struct forecast *forecast, const struct kin *kin, int64_t bytes)
{
    for (int kinship = SAME_FOLDER; kinship < KINSHIP_COUNT; kinship++) {
        const struct memory *old = find(forecast, kin->keys[kinship]);
        float each = (float)bytes / (float)kin->pipelines, before = old ? old->bytes : each;

        remember(forecast,
                 (struct memory){kin->keys[kinship], before + NEWEST_NEIGHBOURS_WEIGHT * (each - before), 0});
    }
}

void forecast_learn(struct forecast *forecast, const json_t *record)
{
    const char *outcome = json_get_string(record, "outcome");
    double bytes = json_get_number(record, "peak_bytes");
    struct kin kin = forecast_kin(record);

    /* A cache's answer, or a compile that only preprocesses or fails, says nothing about the real thing. */
    if (bytes <= 0 || !among(outcome, "ok memory_limit time_limit cpu_limit") || json_get_bool(record, "cached") ||
        (json_get_string(record, "file") && !json_get_string(record, "output")))
        return;
    if (equals(outcome, "ok") && !json_get_string(record, "retry_flags"))
        forecast_warn_neighbours(forecast, &kin, (int64_t)bytes);
    else
        bytes *= STOPPED_MARGIN;
    for (int kinship = SAME_COMPILE; kinship <= SAME_FILE; kinship++)
        remember(forecast, (struct memory){kin.keys[kinship], (float)(bytes / kin.pipelines),
                                           (float)json_get_number(record, "wall_s")});
}

void forecast_fini(struct forecast *forecast)
{
    free(forecast->memories);
}
