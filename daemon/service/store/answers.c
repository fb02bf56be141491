#include "store/answers.h"

#include "base/clock.h"
#include "base/key.h"
#include "base/machine.h"
#include "protocol/change_text.h"
#include "store/lookup.h"

/* Two searches that find the same changes measure savings that differ by up to a tenth. */
#define RIVAL_SAVING 0.9

/* The keys of `answer`, which may be NULL, and then those of `input`. */
static json_t *with_identity(const json_t *input, const json_t *answer)
{
    json_t *values = json_pack("{s:s,s:o,s:s}", "key", key_new().text, "host", json_of_string(machine_name()),
                               "finished_at", clock_timestamp().text);

    json_object_update(values, (json_t *)answer);
    json_object_update(values, (json_t *)input);
    return values;
}

static int save_cause(struct store *store, json_t *cause, const json_t *search, size_t position, struct error *err)
{
    static const char add_cause[] =
        "INSERT INTO causes (search_id, job_id, position, kind, explanation, fix)"
        " VALUES (:id, :job_id, :position, :kind, :explanation, :fix) RETURNING id, job_id";
    static const char add_place[] = "INSERT INTO places VALUES (:id, :job_id, :file, :first, :last)";
    json_auto_t *values = json_copy(cause);

    json_object_update(values, (json_t *)search);
    json_object_set_new(values, "position", json_integer((json_int_t)position));
    json_auto_t *ids = store_query_one(store, add_cause, values, err);
    return ids ? store_run_each(store, add_place, json_object_get(cause, "places"), ids, err) : err->code;
}

/* How much an answer says: one that is complete, then one with fixes, with causes, with advice. */
static int worth(const json_t *answer)
{
    const json_t *causes = json_object_get(answer, "causes");
    bool has_fix = false;

    JSON_EACH (finding, causes ? causes : json_object_get(answer, "advice"))
        has_fix |= change_text_is_proven(json_object_get(finding, "fix"));
    return json_get_bool(answer, "complete")                    ? 4
           : has_fix                                            ? 3
           : json_array_size(causes)                            ? 2
           : json_array_size(json_object_get(answer, "advice")) ? 1
                                                                : 0;
}

bool answers_say_less(const json_t *answer, const json_t *stored)
{
    return worth(answer) != worth(stored)
               ? worth(answer) < worth(stored)
               : !json_get_bool(answer, "complete") &&
                     json_get_number(answer, "saves_cpu_s") < RIVAL_SAVING * json_get_number(stored, "saves_cpu_s");
}

json_t *answers_save_search(struct store *store, const json_t *input, struct error *err)
{
    static const char add_search[] =
        "INSERT INTO searches VALUES (NULL, :key, :host, :job_id, :question, :finished_at,"
        " :verdict, :metric, :stage, :kernel, :probes, :complete, :answer) RETURNING id, job_id";
    const json_t *answer = json_object_get(input, "answer");
    json_auto_t *values = with_identity(input, answer);
    json_auto_t *known = store_query_one(
        store, "SELECT answer FROM searches WHERE job_id = :job_id AND question = :question", values, err);

    if (answers_say_less(answer, json_object_get(known, "answer")))
        return json_incref(known);
    if (store_run(store, "DELETE FROM searches WHERE job_id = :job_id AND question = :question", values, err) < 0)
        return NULL;
    json_auto_t *search = store_query_one(store, add_search, values, err);
    JSON_EACH (cause, json_object_get(answer, "causes"))
        if (!search || save_cause(store, cause, search, cause_index, err) < 0)
            return NULL;
    return json_incref(search);
}

/* `sql` selects the answer by the job's :id and the :question, and may be NULL. */
static json_t *recall(struct store *store, const char *sql, const json_t *input, struct error *err)
{
    json_t *job = lookup_job(store, input, err);

    if (!job)
        return NULL;
    json_auto_t *values =
        json_pack("{s:O,s:O?}", "id", json_object_get(job, "id"), "question", json_object_get(input, "question"));
    json_auto_t *row = sql ? store_query_one(store, sql, values, err) : NULL;
    return json_pack("{s:o,s:O?}", "job", job, "answer", json_object_get(row, "answer"));
}

json_t *answers_recall_job(struct store *store, const json_t *input, struct error *err)
{
    return recall(store, NULL, input, err);
}

json_t *answers_recall_search(struct store *store, const json_t *input, struct error *err)
{
    return recall(store, "SELECT answer FROM searches WHERE job_id = :id AND question = :question AND complete",
                  input, err);
}

json_t *answers_recall_profile(struct store *store, const json_t *input, struct error *err)
{
    return recall(store, "SELECT answer FROM profiles WHERE job_id = :id AND complete", input, err);
}

json_t *answers_save_profile(struct store *store, const json_t *input, struct error *err)
{
    static const char add_profile[] =
        "INSERT INTO profiles VALUES (NULL, :host, :job_id, :finished_at, :source, :cpu_s,"
        " :complete, :answer) RETURNING id, job_id";
    static const char add_row[] =
        "INSERT INTO profile_rows VALUES (:id, :position, :job_id, :kind, :name, :file, :line,"
        " :count, :cpu_s, :peak_bytes, :code_bytes)";
    const json_t *answer = json_object_get(input, "answer");
    json_auto_t *values = with_identity(input, answer);

    if (store_run(store, "DELETE FROM profiles WHERE job_id = :job_id", values, err) < 0)
        return NULL;
    json_auto_t *ids = store_query_one(store, add_profile, values, err);
    return ids && store_run_each(store, add_row, json_object_get(answer, "rows"), ids, err) == 0 ? json_incref(ids)
                                                                                                 : NULL;
}

json_t *answers_save_runs(struct store *store, const json_t *input, struct error *err)
{
    static const char add_run[] =
        "INSERT INTO runs VALUES (NULL, :key, :host, :job_id, :started_at, :file, :variant, :kernel, :symbol,"
        " :device, :driver, :launch, :median_us, :min_us, :spread, :samples, :registers, :occupancy)";

    JSON_EACH (run, json_object_get(input, "runs")) {
        json_auto_t *values = with_identity(run, NULL);

        if (store_run(store, add_run, values, err) < 0)
            return NULL;
    }
    return json_true();
}

json_t *answers_recall_launch(struct store *store, const json_t *input, struct error *err)
{
    return store_query_one(store,
                           "SELECT launch FROM runs WHERE symbol = :symbol AND variant IS NULL"
                           " AND json_extract(launch, '$.captured') IS NULL ORDER BY id DESC LIMIT 1",
                           input, err);
}

json_t *answers_save_tuning(struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *values = with_identity(input, json_object_get(input, "answer"));

    return store_query(
        store, "INSERT INTO tunings VALUES (NULL, :key, :host, :job_id, :finished_at, :kernel, :device, :answer)",
        values, err);
}
