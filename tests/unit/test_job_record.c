#include "check.h"
#include "protocol/job_text.h"

/* It has every key, and a byte that isn't UTF-8 in its folder. */
static const char whole[] =
    "{\"id\":7,\"key\":\"k\",\"argv\":[\"nvcc\",\"a b.cu\"],\"cwd\":\"/caf\\uefe9\",\"env\":{\"PATH\":\"/bin\"},"
    "\"host\":\"h\",\"source\":\"/p/a b.cu\",\"output\":\"/p/a.o\",\"file\":\"a b.cu\",\"project\":\"p\","
    "\"flags\":\"-c\",\"build\":{\"key\":\"make-1\",\"name\":\"make\"},\"renamed\":true,\"imported\":true,"
    "\"is_compile\":true,\"repeatable\":true,\"away\":true,\"auto_why\":true,\"pipelines\":2,\"cores\":4,"
    "\"reads_pipe\":11,\"writes_pipe\":12,\"temp_folder\":\"/tmp/t\",\"queued_s\":0.0,\"outcome\":\"cpu_limit\","
    "\"exit_code\":0,\"signal\":9,\"attempts\":2,\"retry_flags\":\"-O1\",\"started_at\":\"2026\",\"wall_s\":1.5,"
    "\"cpu_s\":1.25,\"peak_bytes\":5000000000,\"limits\":{\"memory_bytes\":1024,\"wall_s\":null,\"cpu_s\":1.0},"
    "\"enforcement\":\"sampling\",\"stopped_tool\":\"cicc\",\"stopped_arch\":\"sm_90\",\"cached\":false,"
    "\"node\":\"n\",\"snapshot\":\"s\",\"toolkit\":\"13.0\",\"git_commit\":\"c\",\"git_dirty\":false,"
    "\"diagnostics\":\"d\",\"stages\":[1],\"memory_curve\":{},\"pace\":[2],\"kernels\":[3],\"olimit\":{},"
    "\"stdout\":\"o\",\"stderr\":\"e\"}";

static struct job_record *record_of(const char *text)
{
    json_auto_t *json = json_loads(text, 0, NULL);

    return job_record_read(json);
}

static void assert_written_as(const struct job_record *record, const char *text)
{
    json_auto_t *written = job_record_json(record), *expected = json_loads(text, 0, NULL);

    if (!json_equal(written, expected))
        fail_msg("it was written as %s", json_dumps(written, 0));
}

TEST(every_released_key_comes_back_as_it_was)
{
    AUTO_JOB_RECORD struct job_record *record = record_of(whole);

    assert_string_equal(record->cwd, "/caf\xe9");
    assert_int_equal(record->outcome, JOB_CPU_LIMIT);
    assert_int_equal(record->is_git_dirty, JOB_FACT_FALSE);
    assert_written_as(record, whole);
}

TEST(what_is_unknown_is_never_written_as_zero)
{
    AUTO_JOB_RECORD struct job_record *record =
        record_of("{\"outcome\":\"lost\",\"wall_s\":\"long\",\"exit_code\":null,\"cached\":3,\"build\":4}");

    assert_written_as(record, "{\"id\":null,\"argv\":[],\"output\":null,\"renamed\":false,\"imported\":false,"
                              "\"repeatable\":false,\"away\":false,\"auto_why\":false,\"outcome\":\"lost\","
                              "\"exit_code\":null,\"peak_bytes\":null}");
}

TEST(a_report_gives_its_results_and_leaves_the_rest)
{
    AUTO_JOB_RECORD struct job_record *record = record_of(whole);
    AUTO_JOB_RECORD struct job_record *report =
        record_of("{\"key\":\"other\",\"host\":\"node\",\"outcome\":\"ok\",\"cpu_s\":3,\"toolkit\":\"12.9\"}");

    job_record_take_result(record, report);
    assert_string_equal(record->key, "k");
    assert_string_equal(record->host, "h");
    assert_string_equal(record->started_at, "2026");
    assert_string_equal(record->toolkit, "12.9");
    assert_int_equal(record->outcome, JOB_OK);
    assert_float_equal(record->cpu_s, 3, 0);
}

TEST(a_stopped_link_goes_by_its_output)
{
    AUTO_JOB_RECORD struct job_record *record =
        record_of("{\"argv\":[\"nvcc\"],\"output\":\"/p/my app\",\"outcome\":\"time_limit\","
                  "\"limits\":{\"wall_s\":60}}");

    assert_and_free(
        job_text_limit_message(record),
        "stopped my app at its time limit of 60.0 s\n  to find the cause, run: ptxwatch why '/p/my app'");
}

TEST(any_record_is_written_as_one_that_reads_the_same)
{
    for (int round = 0; round < 5000; round++) {
        AUTO_FREE char *text = mangle(whole, "{}[]\",:-9e");
        AUTO_JOB_RECORD struct job_record *first = record_of(text);
        json_auto_t *written = job_record_json(first);
        AUTO_JOB_RECORD struct job_record *second = job_record_read(written);
        json_auto_t *again = job_record_json(second);

        assert_true(json_equal(written, again));
        free(job_text_limit_message(first));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_released_key_comes_back_as_it_was),
        cmocka_unit_test(what_is_unknown_is_never_written_as_zero),
        cmocka_unit_test(a_report_gives_its_results_and_leaves_the_rest),
        cmocka_unit_test(a_stopped_link_goes_by_its_output),
        cmocka_unit_test(any_record_is_written_as_one_that_reads_the_same),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
