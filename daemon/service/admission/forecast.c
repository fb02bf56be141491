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

struct kin forecast_kin(const struct job_record *record)
{
    const char *file = record->file;
    /* The history may call a project by its whole address, and a keeper gives the last word of that. */
    uint64_t project = forecast_key(record->project ? path_base(record->project) : NULL, 0);
    struct kin kin = {.pipelines = (int)record->pipelines, .guess_bytes = 32 * MIB};

    kin.pipelines = kin.pipelines > 1 ? kin.pipelines : 1;
    if (!file) {
        VEC_EACH (word, &record->argv)
            kin.keys[SAME_COMPILE] = forecast_key(*word, kin.keys[SAME_COMPILE]);
        kin.keys[SAME_PROGRAM] = forecast_key(record->argv.count ? record->argv.at[0] : NULL, SAME_PROGRAM);
        return kin;
    }
    AUTO_FREE char *folder = path_folder(file);
    kin.keys[SAME_FILE] = forecast_key(file, project);
    kin.keys[SAME_COMPILE] = forecast_key(record->flags, kin.keys[SAME_FILE]);
    kin.keys[SAME_FOLDER] = forecast_key(folder, project + SAME_FOLDER);
    kin.keys[SAME_BUILD] = forecast_key(record->build.key, SAME_BUILD);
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

void forecast_learn(struct forecast *forecast, const struct job_record *record)
{
    double bytes = (double)record->peak_bytes;
    struct kin kin = forecast_kin(record);

    /* A cache's answer, or a compile that only preprocesses or fails, says nothing about the real thing. */
    if (bytes <= 0 || (record->outcome != JOB_OK && !job_outcome_is_limit(record->outcome)) ||
        record->is_cached == JOB_FACT_TRUE || (record->file && !record->output))
        return;
    if (record->outcome == JOB_OK && !record->retry_flags)
        forecast_warn_neighbours(forecast, &kin, (int64_t)bytes);
    else
        bytes *= STOPPED_MARGIN;
    for (int kinship = SAME_COMPILE; kinship <= SAME_FILE; kinship++)
        remember(forecast, (struct memory){kin.keys[kinship], (float)(bytes / kin.pipelines),
                                           record->wall_s > 0 ? (float)record->wall_s : 0});
}

void forecast_fini(struct forecast *forecast)
{
    free(forecast->memories);
}
