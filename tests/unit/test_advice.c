/* The order of a build's advice, its sums, and what the history alone tells. */
#include "check.h"

#include "advice/overlap.h"
#include "advice/overview.h"
#include "base/path.h"

#include <math.h>

static json_t *compile_json(int id, const char *started_at, double wall_s)
{
    static const struct stage_cost stages[] = {{"cc1plus", "", 1, 0},    {"cudafe++", "", 2, 0},
                                               {"cc1plus", "", 1, 0},    {"cicc", "sm_90", 3, 0},
                                               {"ptxas", "sm_90", 1, 0}, {"cc1plus", "", 2, 0}};
    json_t *list = json_array();

    for (size_t i = 0; i < COUNT(stages); i++)
        json_array_append_new(list, json_pack("{s:s,s:s,s:f}", "tool", stages[i].tool, "arch", stages[i].arch,
                                              "cpu_s", stages[i].cpu_s));
    return json_pack("{s:i,s:s,s:o,s:o,s:s,s:f,s:f,s:o}", "id", id, "outcome", "ok", "source",
                     json_sprintf("/p/%d.cu", id), "cwd", json_sprintf("/p/build/%d", id), "started_at", started_at,
                     "wall_s", wall_s, "cpu_s", 10.0, "stages", list);
}

/* Three compiles of 10 s each. The third waits for the second, and the first runs beside both. */
static struct build three_compiles(void)
{
    json_auto_t *json =
        json_pack("{s:[o,o,o]}", "compiles", compile_json(1, "2026-01-31T09:30:00.000Z", 15),
                  compile_json(2, "2026-01-31T09:30:00.000Z", 10), compile_json(3, "2026-01-31T09:30:10.000Z", 12));
    struct build build;

    build_read(&build, json);
    return build;
}

/* It saves this share of every phase of every compile. */
static void add(advice_list *list, const struct build *build, struct advice advice, double share)
{
    VEC_EACH (compile, &build->compiles) {
        struct saving saving = {.compile = compile};

        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] = share * compile->phase_s[i];
        VEC_PUSH(&advice.savings, saving);
    }
    advice.is_measured = true;
    VEC_PUSH(list, advice);
}

/* Frees the list. */
static char *ranked(advice_list *list, const struct build *build)
{
    struct text text = {0};

    overlap_rank(list, build);
    VEC_EACH (advice, list) {
        text_printf(&text, "%s%s %.1f", text.length ? ", " : "", advice->kind, advice->saves_s);
        advice_fini(advice);
    }
    free(list->at);
    *list = (advice_list){0};
    return text_take(&text);
}

TEST(the_smaller_change_comes_first_unless_it_saves_far_less)
{
    struct build build = three_compiles();
    advice_list list = {0};

    add(&list, &build, advice_new("merge", RISK_SAME_CODE, EFFORT_REGROUPING), 0.6);
    add(&list, &build, advice_new("include", RISK_SAME_CODE, EFFORT_PATCH), 0.5);
    assert_and_free(ranked(&list, &build), "include 15.0, merge 9.0");
    add(&list, &build, advice_new("include", RISK_SAME_CODE, EFFORT_PATCH), 0.2);
    add(&list, &build, advice_new("merge", RISK_SAME_CODE, EFFORT_REGROUPING), 0.6);
    assert_and_free(ranked(&list, &build), "merge 18.0, include 2.4");
    build_fini(&build);
}

TEST(the_same_code_comes_before_an_edit_and_a_trade_comes_last)
{
    struct build build = three_compiles();
    advice_list list = {0};

    add(&list, &build, advice_new("architecture", RISK_TRADE, EFFORT_FLAGS), 0.4);
    add(&list, &build, advice_new("architecture", RISK_TRADE, EFFORT_FLAGS), 0.4);
    add(&list, &build, advice_new("unroll", RISK_EDIT, EFFORT_PATCH), 0.25);
    add(&list, &build, advice_new("merge", RISK_SAME_CODE, EFFORT_REGROUPING), 0.2);
    assert_and_free(ranked(&list, &build), "merge 6.0, unroll 6.0, architecture 7.2, architecture 7.2");
    build_fini(&build);
}

TEST(savings_never_add_up_to_more_than_the_build)
{
    static const char *const kinds[] = {"include", "merge", "host_only", "unroll", "flag"};
    struct build build = three_compiles();

    for (int round = 0; round < 200; round++) {
        advice_list list = {0};
        double total_s = 0;

        for (size_t i = 0; i < 8; i++)
            add(&list, &build, advice_new(kinds[below(COUNT(kinds))], (enum risk)below(4), (enum effort)below(3)),
                (double)below(101) / 100);
        overlap_rank(&list, &build);
        VEC_EACH (advice, &list) {
            assert_true(advice->saves_s >= 0 && advice->saves_s <= advice_alone_s(advice) + 1e-9);
            total_s += advice->saves_s;
        }
        assert_true(total_s <= build.cpu_s + 1e-9);
        free(ranked(&list, &build));
    }
    build_fini(&build);
}

TEST(a_sample_speaks_for_the_other_compiles)
{
    struct build build = three_compiles();
    struct advice advice = advice_new("flag", RISK_TRADE, EFFORT_FLAGS);
    AUTO_COMPILES compile_list all = {0};

    VEC_EACH (compile, &build.compiles)
        VEC_PUSH(&all, compile);
    VEC_PUSH(&advice.savings, (struct saving){build.compiles.at, .phase_s = {[PHASE_CICC] = 1.5}});
    advice_extrapolate(&advice, &all);
    assert_true(fabs(advice_alone_s(&advice) - 4.5) < 1e-9);
    advice_fini(&advice);
    build_fini(&build);
}

TEST(the_history_gives_the_stages_the_architectures_and_the_critical_path)
{
    struct build build = three_compiles();
    json_auto_t *overview = overview_json(&(struct question){0}, &build), *sums = json_object();
    const json_t *path = json_object_get(overview, "critical_path"), *jobs = json_object_get(path, "jobs");

    JSON_EACH (stage, json_object_get(overview, "stages"))
        json_object_set(sums, json_get_string(stage, "name"), json_object_get(stage, "cpu_s"));
    assert_true(json_get_number(sums, "preprocessing") == 6 && json_get_number(sums, "host compile") == 6);
    assert_true(json_get_number(json_array_get(json_object_get(overview, "architectures"), 0), "cpu_s") == 15);
    assert_true(json_get_number(path, "wall_s") == 22 && json_array_size(jobs) == 2);
    assert_int_equal(json_get_integer(json_array_get(jobs, 0), "id"), 3);
    assert_int_equal(json_get_integer(json_array_get(jobs, 1), "id"), 2);
    assert_string_equal(build.cwd, "/p/build");
    build_fini(&build);
}

TEST(a_path_is_given_from_another_folder)
{
    assert_and_free(path_relative("/p/src/kernels", "/p/src/util/a.cu"), "../util/a.cu");
    assert_and_free(path_relative("/p/src", "/p/src/a.cu"), "a.cu");
    assert_and_free(path_relative("/p/src", "/p/src2/a.cu"), "../src2/a.cu");
    assert_and_free(path_relative("/p", "/q/a.cu"), "../q/a.cu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smaller_change_comes_first_unless_it_saves_far_less),
        cmocka_unit_test(the_same_code_comes_before_an_edit_and_a_trade_comes_last),
        cmocka_unit_test(savings_never_add_up_to_more_than_the_build),
        cmocka_unit_test(a_sample_speaks_for_the_other_compiles),
        cmocka_unit_test(the_history_gives_the_stages_the_architectures_and_the_critical_path),
        cmocka_unit_test(a_path_is_given_from_another_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
