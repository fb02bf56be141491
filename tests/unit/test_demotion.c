#include "check.h"
#include "search/remedies/demotion.h"
#include "source/program.h"

#define KERNEL(body) "template <int N, bool B> __global__ void k(float *p) { " body " }\n"
#define LAUNCH "template <int N, bool B> void run(float *p) { k<N, B && (N > 2)><<<1, 32>>>(p); }\n"

static const char sample[] =
    "template <bool On> __device__ inline float f(float x) { if constexpr (On) x++; return x; }\n" KERNEL(
        "static constexpr bool off = !B; float a[N]; a[B] = f<off>(*p) + f<true>(1); *p = a[0];") LAUNCH;

/* The text once k's second parameter is a run-time one, which the caller frees; or NULL. */
static char *demoted(const char *text)
{
    struct template_parameter parameter = {"B", "B", .position = 1};
    struct snapshot_file file = {.path = xstrdup("/src/a.cuh")};
    struct demotion demotion = {0};
    struct snapshot snapshot = {0};
    struct text edited = {0};
    struct program program;

    text_puts(&file.content, text);
    VEC_PUSH(&snapshot.files, file);
    program_init(&program, &snapshot);
    program_parse(&program, NULL);
    const struct node *kernel = table_get(&program.functions, "k", 1);
    bool is_possible = kernel && demotion_plan(&demotion, kernel, &parameter, &program);
    VEC_EACH (edit, &demotion.edits)
        assert_true((size_t)edit->offset + edit->length <= strlen(text));
    if (is_possible)
        edits_apply(&demotion.edits, program.sources.at[0], 0, strlen(text), &edited);
    demotion_fini(&demotion);
    program_fini(&program);
    snapshot_fini(&snapshot);
    return is_possible ? text_take(&edited) : NULL;
}

TEST(the_value_is_passed_on_through_constants_and_calls)
{
    assert_and_free(demoted(sample),
                    "__device__ inline float f(float x, const bool On) { if (On) x++; return x; }\n"
                    "template <int N> __global__ void k(float *p, const bool B) { "
                    "const bool off = !B; float a[N]; a[B] = f(*p, off) + f(1, true); *p = a[0]; }\n"
                    "template <int N, bool B> void run(float *p) { k<N><<<1, 32>>>(p, B && (N > 2)); }\n");
}

TEST(what_must_be_a_constant_stays_one)
{
    assert_null(demoted(KERNEL("constexpr int n = B + 1; __shared__ float a[n];") LAUNCH));
    assert_null(demoted(KERNEL("*p = lib::traits<B>::value;") LAUNCH));
    assert_null(demoted(KERNEL("static_assert(B || N);") LAUNCH));
    assert_null(demoted(KERNEL("*p = B;") "void *get() { return (void *)k<1, true>; }\n"));
    assert_null(demoted("template <int N, bool B> __global__ void __launch_bounds__(32 << B) k() { }\n" LAUNCH));
}

TEST(any_text_gives_edits_within_the_file)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *text = mangle(sample, "{}()[]<>;:,=B\n");

        free(demoted(text));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_value_is_passed_on_through_constants_and_calls),
        cmocka_unit_test(what_must_be_a_constant_stays_one),
        cmocka_unit_test(any_text_gives_edits_within_the_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
