#include "store/searches.h"

#include "base/clock.h"
#include "store/jobs.h"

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

json_t *searches_save(struct store *store, const json_t *input, struct error *err)
{
    static const char add_search[] = "INSERT INTO searches (job_id, question, finished_at, verdict, metric, stage, "
                                     "kernel, probes, complete, answer)"
                                     " VALUES (:job_id, :question, :finished_at, :verdict, :metric, :stage, "
                                     ":kernel, :probes, :complete, :answer)"
                                     " RETURNING id, job_id";
    json_t *answer = json_object_get(input, "answer"), *cause;
    json_auto_t *values = json_copy(answer);
    size_t index;

    json_object_update(values, (json_t *)input);
    json_object_set_new(values, "finished_at", json_string(clock_timestamp().text));
    if (store_run(store, "DELETE FROM searches WHERE job_id = :job_id AND question = :question", values, err) < 0)
        return NULL;
    json_auto_t *search = store_query_one(store, add_search, values, err);
    json_array_foreach (json_object_get(answer, "causes"), index, cause)
        if (!search || save_cause(store, cause, search, index, err) < 0)
            return NULL;
    return json_incref(search);
}

json_t *searches_recall(struct store *store, const json_t *input, struct error *err)
{
    static const char recall[] =
        "SELECT answer FROM searches WHERE job_id = :id AND question = :question AND complete";
    json_t *job = jobs_find(store, input, err);

    if (!job)
        return NULL;
    json_auto_t *values =
        json_pack("{s:O,s:O?}", "id", json_object_get(job, "id"), "question", json_object_get(input, "question"));
    json_auto_t *row = store_query_one(store, recall, values, err);
    return json_pack("{s:o,s:O?}", "job", job, "answer", json_object_get(row, "answer"));
}
