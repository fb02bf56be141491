#include "errand/errand_build.h"

#include "advice/advice_answer.h"
#include "advice/build_profile.h"
#include "base/files.h"
#include "errand/errand_search.h"
#include "store/builds.h"
#include "store/lookup.h"

#include <unistd.h>

static const json_t *own_task;
static struct home home;

/* Takes the reference to `input`. The store isn't kept open, since this process forks. */
static json_t *read_history(store_task *task, json_t *input, struct error *err)
{
    struct store *store = store_open_read_only(home.database, err);
    json_t *result = store ? task(store, input, err) : NULL;

    store_close(store);
    json_decref(input);
    return result;
}

static json_t *find_job(int64_t id, struct error *err)
{
    return read_history(lookup_job, json_pack("{s:I}", "job", (json_int_t)id), err);
}

static json_t *ask_about(int64_t job_id, double budget_s, job_answerer *answer, struct error *err)
{
    AUTO_FREE char *top = json_get_bytes(own_task, "folder");
    AUTO_FREE char *folder = xformat("%s/%d", top, (int)getpid());
    json_auto_t *task = json_deep_copy(own_task);

    json_set_string(task, "folder", folder);
    json_object_set_new(json_object_get(task, "params"), "budget_s", json_real(budget_s));
    return json_object_set_new(task, "job", find_job(job_id, err)) < 0 ? NULL
                                                                       : errand_search_ask(task, answer, err);
}

static void keep_profile(const json_t *profile)
{
    errand_search_tell("profiled",
                       json_pack("{s:O,s:O}", "job_id", json_object_get(profile, "job_id"), "answer", profile));
}

static void read_job(int64_t id, struct job *job)
{
    struct error err;
    json_auto_t *json = find_job(id, &err);

    job_read(job, json, &err);
}

static json_t *repeated_kernels(int64_t build_id)
{
    return read_history(builds_repeated_kernels, json_pack("{s:I}", "id", (json_int_t)build_id),
                        &(struct error){0});
}

static json_t *profile_row(int64_t job_id, int64_t position)
{
    return read_history(builds_profile_row,
                        json_pack("{s:I,s:I}", "job_id", (json_int_t)job_id, "position", (json_int_t)position),
                        &(struct error){0});
}

static json_t *answer_about_build(const struct question *common, json_t *(*answer)(const struct build_question *),
                                  struct error *err)
{
    json_t *params = json_object_get(own_task, "params");
    json_t *found = read_history(builds_read, json_incref(params), err);
    struct build build;

    if (!found)
        return NULL;
    build_read(&build, found);
    json_decref(found);
    json_t *result =
        answer(&(struct build_question){&build, common, json_get_present(params, "budget_s"), ask_about,
                                        keep_profile, read_job, repeated_kernels, profile_row});
    files_remove_tree(common->folder);
    build_fini(&build);
    return result;
}

static json_t *sum_profiles(const struct build_question *question)
{
    return build_profile_answer(question, json_get_bool(json_object_get(own_task, "params"), "known")
                                              ? ONLY_WHAT_IS_KNOWN
                                              : WITH_MISSING_PROFILES);
}

static json_t *answer_profile(const struct question *common, struct error *err)
{
    return answer_about_build(common, sum_profiles, err);
}

static json_t *answer_why(const struct question *common, struct error *err)
{
    return answer_about_build(common, advice_answer, err);
}

static json_t *run(const json_t *task, job_answerer *answer, struct error *err)
{
    json_t *params = json_object_get(task, "params");

    own_task = task;
    if (!json_get_present(params, "build"))
        json_object_set_new(params, "build", json_string("last"));
    home_init_from(&home, json_object_get(task, "home"));
    json_t *result = errand_search_ask(task, answer, err);
    home_fini(&home);
    return result;
}

json_t *errand_build_profile(const json_t *task, struct error *err)
{
    return run(task, answer_profile, err);
}

json_t *errand_build_why(const json_t *task, struct error *err)
{
    return run(task, answer_why, err);
}
