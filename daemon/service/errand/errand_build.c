#include "errand/errand_build.h"

#include "advice/advice_answer.h"
#include "advice/build_profile.h"
#include "errand/errand_search.h"
#include "store/builds.h"

static json_t *params;

/* Needs build_fini even when it fails. */
static int read_build(struct build *build, struct error *err)
{
    json_auto_t *found = errand_search_read(builds_read, json_incref(params), err);

    build_read(build, found);
    return found ? 0 : err->code;
}

static json_t *answer_profile(const struct question *question, struct error *err)
{
    enum profile_effort effort = json_get_bool(params, "known") ? ONLY_WHAT_IS_KNOWN : WITH_MISSING_PROFILES;
    struct build build;
    json_t *answer = read_build(&build, err) < 0 ? NULL : build_profile_answer(question, &build, effort);

    build_fini(&build);
    return answer;
}

static json_t *answer_why(const struct question *question, struct error *err)
{
    const json_t *named = json_get_present(params, "kinds");
    AUTO_STRINGS struct strings kinds = {0};
    struct build build;

    json_to_strings(named, &kinds);
    json_t *answer =
        read_build(&build, err) < 0 ? NULL : advice_answer(question, &build, named ? &kinds : NULL, err);
    build_fini(&build);
    return answer;
}

static json_t *run(const json_t *task, json_t *(*answer)(const struct question *, struct error *),
                   struct error *err)
{
    params = json_object_get(task, "params");
    if (!json_get_present(params, "build"))
        json_object_set_new(params, "build", json_string("last"));
    return errand_search_ask(task, answer, err);
}

json_t *errand_build_profile(const json_t *task, struct error *err)
{
    return run(task, answer_profile, err);
}

json_t *errand_build_why(const json_t *task, struct error *err)
{
    return run(task, answer_why, err);
}
