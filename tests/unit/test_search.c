/* Each strategy against recorded probes. The answer must be the same on any number of slots. */
#include "recorded.h"

#define JOB(tool, seconds, kernels) \
    "{\"outcome\": \"ok\", \"cpu_s\": " #seconds ", \"peak_bytes\": 300000000, \"kernels\": " kernels "," \
    "\"stages\": [{\"tool\": \"" tool "\", \"arch\": \"sm_90\", \"cpu_s\": " #seconds \
    ", \"peak_bytes\": 290000000}]}"
#define KERNEL(symbol, bytes, stack) \
    "{\"symbol\": \"" symbol \
    "\", \"arch\": \"sm_90\", \"registers\": 32, \"spill_count\": 0, \"stack_bytes\": " #stack \
    ", \"code_bytes\": " #bytes ", \"code_hash\": " #bytes "}"
#define ONE_KERNEL(bytes, stack) "[" KERNEL("_Z1kPf", bytes, stack) "]"
#define NO_PREPROCESSING \
    {{" -E "}, .error = "no"}, \
    { \
        {" -ptx "}, .error = "no" \
    }
/* The judge's compile, and what it makes. */
#define COMPARABLE "-Xcompiler=-fno-lto"
#define PTX(instruction) ".version 8.4\n.target sm_90\n.entry _Z1kPf()\n{\n" instruction ";\n}\n"
#define STOPPED_AT_END \
    "a.cu(99): error: static assertion failed with \"ptxwatch_front_end_only\"\n\n1 error detected"

static void add_findings(struct text *line, const json_t *findings, const char *lead)
{
    JSON_EACH (finding, findings) {
        const json_t *fix = json_get_present(finding, "fix");

        text_printf(line, "%s%s", lead, json_get_string(finding, "kind"));
        JSON_EACH (place, json_object_get(finding, "places"))
            text_printf(line, " %d-%d", (int)json_get_integer(place, "first"),
                        (int)json_get_integer(place, "last"));
        JSON_EACH (flag, json_object_get(fix, "flags"))
            text_printf(line, " %s", json_string_value(flag));
        text_printf(line, "%s%s%s", json_get_string(fix, "patch") ? " patch" : "",
                    json_get_bool(fix, "same_code") ? " same" : "",
                    json_get_string(fix, "warning") ? " warned" : "");
        text_puts(line, json_get_present(finding, "suggestion") ? " suggested" : "");
    }
}

/* `expected` is the verdict, and each cause's kind, lines and fix. `quoted` must be somewhere in the answer. */
static void assert_answer(const struct recording *recording, const char *expected, const char *quoted)
{
    static const int widths[] = {1, 2, 3, 10, 16, 64};

    for (size_t i = 0; i < COUNT(widths); i++) {
        json_auto_t *answer = play(recording, widths[i]);
        AUTO_FREE char *all = json_line(answer);
        AUTO_TEXT struct text line = {0};

        text_puts(&line, json_get_string(answer, "verdict"));
        add_findings(&line, json_object_get(answer, "causes"), "; ");
        add_findings(&line, json_object_get(answer, "advice"), "; advice: ");
        if (!equals(line.data, expected))
            fail_msg("not '%s' but '%s': %s", expected, line.data, all);
        if (!strstr(all, quoted))
            fail_msg("no '%s' in %s", quoted, all);
    }
}

#define ASSERT_ANSWER(source, job, replies, expected, quoted) \
    assert_answer(&(struct recording){source, job, replies, .count = COUNT(replies)}, expected, quoted)

static const char two_loops[] = "constexpr int STEPS = 300;\n"
                                "__global__ void k(float *p) {\n"
                                "#pragma unroll\n"
                                "    for (int i = 0; i < STEPS; i++) p[i] = p[i] / p[i + 1];\n"
                                "#pragma unroll\n"
                                "    for (int j = 0; j < 280; j++) p[j] = p[j] / p[j + 2];\n"
                                "}\n";

TEST(one_loop_gets_the_mildest_factor_that_cures)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "STEPS", .cpu_s = 0.3},
        {{"unroll 4\n    for (int i"}, .cpu_s = 9},
        {{"unroll 2\n    for (int i"}, .cpu_s = 1.1, .kernels = ONE_KERNEL(900, 0)},
        {{"unroll 1\n    for (int i"}, .cpu_s = 1, .kernels = ONE_KERNEL(500, 0)},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };

    ASSERT_ANSWER(two_loops, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies, "found; unroll 3-4 patch",
                  "+#pragma unroll 2");
    ASSERT_ANSWER(two_loops, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies, "found; unroll 3-4 patch",
                  "into 300 copies of its body. Its bound comes from STEPS, which is 300 (a.cu:1).");
}

TEST(two_loops_that_share_the_cost_are_one_cause)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "STEPS", .cpu_s = 0.3},
        {.lacks = "unroll\n", .cpu_s = 1, .kernels = ONE_KERNEL(500, 0)},
        {.cpu_s = 16, .kernels = ONE_KERNEL(50000, 0)},
    };

    ASSERT_ANSWER(two_loops, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies, "found; unroll 3-4 5-6 patch",
                  "Both places are needed");
}

TEST(an_edit_is_not_tried_alone_once_it_has_fallen_short_with_others)
{
    static const char nest[] = "__global__ void k(float *p) {\n"
                               "#pragma unroll\n"
                               "    for (int i = 0; i < 30; i++)\n"
                               "#pragma unroll\n"
                               "        for (int j = 0; j < 20; j++)\n"
                               "#pragma unroll\n"
                               "            for (int n = 0; n < 10; n++) p[i + j] /= p[n];\n"
                               "}\n";
    /* Nothing is recorded for an inner loop alone, so such a probe fails the test. */
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "float", .cpu_s = 0.3},
        {{"unroll 1\n    for (int i"}, .cpu_s = 20, .kernels = ONE_KERNEL(90000, 0)},
        {.lacks = "unroll 1", .cpu_s = 20, .kernels = ONE_KERNEL(90000, 0)},
    };
    struct recording recording = {nest, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies, .count = COUNT(replies)};
    json_auto_t *answer = play(&recording, 1);

    assert_string_equal(json_get_string(answer, "verdict"), "diffuse");
}

#define LIGHT_JOB(kernels) \
    "{\"outcome\": \"ok\", \"cpu_s\": 20, \"kernels\": " kernels \
    ", \"stages\": [{\"tool\": \"ptxas\", \"cpu_s\": 20, \"peak_bytes\": 67000000}]}"

TEST(a_gain_that_leaves_code_and_memory_alone_is_noise)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING, {.lacks = "STEPS", .cpu_s = 0.3}, {.cpu_s = 11, .kernels = ONE_KERNEL(90000, 0)}};

    ASSERT_ANSWER(two_loops, LIGHT_JOB(ONE_KERNEL(90000, 0)), replies, "diffuse", "\"profile\":{");
}

#define TWO_KERNELS(bytes) "[" KERNEL("_Z1kPf", bytes, 0) "," KERNEL("_Z5otherPf", 90000, 0) "]"

TEST(a_modest_gain_counts_only_for_the_kernels_that_changed)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING, {.lacks = "STEPS", .cpu_s = 0.3}, {.cpu_s = 10, .kernels = TWO_KERNELS(500)}};

    ASSERT_ANSWER(two_loops, LIGHT_JOB(TWO_KERNELS(400000)), replies, "found; unroll 3-4 patch", "\"cpu_s\":10");
    ASSERT_ANSWER(two_loops, LIGHT_JOB(TWO_KERNELS(20000)), replies,
                  "diffuse; advice: unroll 3-4 patch; advice: unroll 5-6 patch", "\"cpu_s\":10");
}

static const char called_in_loop[] =
    "__device__ float f(float x) {\n"
    "    return sinf(x) / cosf(x) / tanf(x) / sinf(x + 1) / cosf(x + 2) / tanf(x + 3) / powf(x, x);\n"
    "}\n"
    "__global__ void k(float *p) {\n"
    "#pragma unroll\n"
    "    for (int i = 0; i < 200; i++) p[i] = f(p[i]);\n"
    "}\n";

TEST(an_edit_that_adds_no_stack_comes_before_a_cheaper_one_that_does)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "sinf", .cpu_s = 0.3},
        {{"#pragma unroll "}, .cpu_s = 1, .kernels = ONE_KERNEL(500, 800)},
        {{"__noinline__"}, .cpu_s = 8, .kernels = ONE_KERNEL(9000, 0)},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };

    ASSERT_ANSWER(called_in_loop, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies,
                  "found; inline 1-1 patch; unroll 5-6 patch warned", "stacks from 0 B to 800 B");
}

TEST(generated_code_gets_the_mildest_flags_that_cure)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "p[0]", .cpu_s = 0.3},
        {{"ptxwatch_code"}, .cpu_s = 1, .kernels = ONE_KERNEL(500, 0)},
        {{"-Ofc=max"}, .cpu_s = 2, .kernels = ONE_KERNEL(99000, 0)},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };
    AUTO_TEXT struct text source = {0};

    text_puts(&source, "__global__ void k(float *p) {\n");
    for (int i = 0; i < 200; i++)
        text_printf(&source, "    p[%d] = p[%d] * p[%d];\n", i, i + 1, i + 2);
    text_puts(&source, "}\n");
    ASSERT_ANSWER(source.data, JOB("ptxas", 20, ONE_KERNEL(90000, 0)), replies,
                  "found; straight_line 2-201 -Ofc=max warned", "optimises less");
}

TEST(the_declaration_at_which_the_front_end_stalls_leads_to_its_recursion)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "fib", .cpu_s = 0.3, .error = STOPPED_AT_END},
        {{"fib<40>"}, .cpu_s = 19, .error = STOPPED_AT_END},
        {.cpu_s = 0.4, .error = STOPPED_AT_END},
    };
    AUTO_TEXT struct text source = {0};

    text_puts(&source, "template <int N> struct fib { static const int v = fib<N - 1>::v + fib<N - 2>::v; };\n");
    for (int i = 2; i < 100; i++)
        text_printf(&source, i == 70 ? "int big = fib<40>::v;\n" : "int small%d;\n", i);
    ASSERT_ANSWER(source.data, JOB("cicc", 20, "[]"), replies, "found; template 1-1; instantiation 70-70",
                  "which instantiates itself");
}

TEST(a_constexpr_recursion_is_evaluated_unless_it_builds_its_type)
{
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "walk", .cpu_s = 0.3, .error = STOPPED_AT_END},
        {{"walk<40>"}, .cpu_s = 19, .error = STOPPED_AT_END},
        {.cpu_s = 0.4, .error = STOPPED_AT_END},
    };
    static const char of_values[] =
        "template <int N> constexpr int walk() { return walk<N - 1>() + walk<N - 2>(); }\n"
        "int big = walk<40>();\n";
    static const char of_types[] =
        "template <int N> constexpr auto walk() { return cat(tag<N>{}, walk<N - 1>()); }\n"
        "auto big = walk<40>();\n";

    ASSERT_ANSWER(of_values, JOB("cicc", 20, "[]"), replies, "found; constexpr 1-1; instantiation 2-2",
                  "evaluates the constexpr function walk");
    ASSERT_ANSWER(of_types, JOB("cicc", 20, "[]"), replies, "found; template 1-1; instantiation 2-2",
                  "the templates that this line instantiates");
}

TEST(a_helper_that_calls_what_it_is_given_is_not_blamed_for_it)
{
    static const char *const calls[] = {"(f(tag<Is>{}), ...);", "(f.template operator()<Is>(), ...);",
                                        "(std::forward<F>(f)(tag<Is>{}), ...);", "(work(tag<Is>{}), ...);"};

    for (size_t i = 0; i < COUNT(calls); i++) {
        const struct reply replies[] = {
            NO_PREPROCESSING,
            {{"each<1, 2>", calls[i]}, .cpu_s = 19, .error = STOPPED_AT_END},
            {{"ptxwatch_front_end_only"}, .cpu_s = 0.4, .error = STOPPED_AT_END},
            {.cpu_s = 0.3},
        };
        AUTO_FREE char *source = xformat("template <int... Is, class F> __device__ void each(F f) {\n%s\n}\n"
                                         "__global__ void k(float *p) {\n"
                                         "each<1, 2>([&](auto i) { p[i] = lib::heavy(i); });\n}\n",
                                         calls[i]);

        ASSERT_ANSWER(source, JOB("cicc", 20, "[]"), replies,
                      strstr(calls[i], "work") ? "found; instantiation 2-2" : "found; instantiation 5-5",
                      "this line instantiates");
    }
}

#define SPAN(name, detail, start_s, length_s) \
    "{\"args\":{\"detail\":\"" detail "\"},\"dur\":" #length_s "00000,\"name\":\"" name "\",\"ts\":" #start_s \
    "00000},"
#define INSTANTIATING(detail, start_s, length_s) SPAN("Instantiating Template Function", detail, start_s, length_s)

TEST(templates_that_one_line_alone_asks_for_are_a_cause_together)
{
    static const char source[] = "template <int N> int left() { return N; }\n"
                                 "template <int N> int right() { return N; }\n"
                                 "template <int N> int both() { return left<N>() + right<N>(); }\n"
                                 "int first() { return both<1>(); }\n"
                                 "int second() { return both<2>(); }\n";
    /* In tenths of a second. Each of the two has a quarter of the front end. */
    static const char one_line[] = "{\"traceEvents\":[" SPAN("CUDA C++ Front-End", "", 1, 200)
        INSTANTIATING("both", 10, 110) INSTANTIATING("left", 11, 52) INSTANTIATING("right", 65, 50) "{}]}";
    static const char two_lines[] = "{\"traceEvents\":[" SPAN("CUDA C++ Front-End", "", 1, 200)
        INSTANTIATING("both", 10, 55) INSTANTIATING("left", 11, 26) INSTANTIATING("right", 38, 25)
            INSTANTIATING("both", 70, 55) INSTANTIATING("left", 71, 26) INSTANTIATING("right", 98, 25) "{}]}";
    AUTO_FREE char *unit = xformat("# 0 \"@/a.cu\"\n# 1 \"@/a.cu\"\n%s", source);
    struct reply replies[] = {
        {{" -E "}, .output = unit},
        {{" -ptx "}, .output = "\n", .trace = one_line},
        {{"ptxwatch_front_end_only"}, .error = "no cut tells anything"},
        {.lacks = "both", .cpu_s = 0.3},
        {.cpu_s = 20},
    };

    ASSERT_ANSWER(source, JOB("cicc", 20, "[]"), replies, "found; instantiation 4-4",
                  "costliest templates are left");
    replies[1].trace = two_lines;
    ASSERT_ANSWER(source, JOB("cicc", 20, "[]"), replies, "diffuse", "no few lines");
}

TEST(an_ordinary_error_is_where_its_message_says)
{
    static const struct reply replies[] = {{.error = "a.cu(4): error: identifier \"q\" is undefined"}};

    ASSERT_ANSWER(two_loops, "{\"outcome\": \"error\", \"cpu_s\": 1}", replies, "found; diagnostic 4-4",
                  "names this line");
}

#define PREPROCESSED_JOB(kernels) \
    "{\"outcome\": \"ok\", \"cpu_s\": 10, \"kernels\": " kernels \
    ", \"stages\": [{\"tool\": \"cc1plus\", \"cpu_s\": 4}," \
    "{\"tool\": \"cicc\", \"arch\": \"sm_90\", \"cpu_s\": 6}]}"
#define PADDING \
    "int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, c0, c1, c2, c3;\n"

TEST(an_umbrella_is_narrowed_to_what_the_source_and_then_the_compiler_ask_for)
{
    static const char unit[] =
        "# 0 \"@/a.cu\"\n# 1 \"@/a.cu\"\n#include <lib/all.h>\n# 1 \"/usr/include/lib/all.h\" 1\n"
        "#include <lib/scan.h>\n# 1 \"/usr/include/lib/scan.h\" 1\nnamespace lib { struct Scan { }; }\n"
        "# 2 \"/usr/include/lib/all.h\" 2\n"
        "#include <lib/word.h>\n# 1 \"/usr/include/lib/word.h\" 1\ntypedef int word;\n"
        "# 3 \"/usr/include/lib/all.h\" 2\n" PADDING PADDING PADDING PADDING PADDING PADDING PADDING PADDING
        "# 2 \"@/a.cu\" 2\n__global__ void k(float *p) { lib::Scan scan; *p = (word)1; }\n";
    static const struct reply replies[] = {
        {{" -E "}, .output = unit},
        {{" -ptx "}, .error = "no"},
        {.lacks = "Scan", .cpu_s = 0.3},
        {{COMPARABLE}, .output = PTX("ret")},
        {{"<lib/scan.h>", "<lib/word.h>"}, .cpu_s = 2, .kernels = ONE_KERNEL(100, 0)},
        {{"<lib/scan.h>"}, .error = "a.cu(2): error: identifier \"word\" is undefined"},
        {.cpu_s = 10, .kernels = ONE_KERNEL(100, 0)},
    };

    ASSERT_ANSWER("#include <lib/all.h>\n__global__ void k(float *p) { lib::Scan scan; *p = (word)1; }\n",
                  PREPROCESSED_JOB(ONE_KERNEL(100, 0)), replies, "found; include 1-1 patch same",
                  "-#include <lib/all.h>\\n+#include <lib/scan.h>\\n+#include <lib/word.h>");
}

TEST(a_header_goes_only_if_the_compilers_output_stays_the_same)
{
    static const char source[] = "#include <lib/all.h>\n__global__ void k(float *p) { assert(p); }\n";
    static const char unit[] =
        "# 0 \"@/a.cu\"\n# 1 \"@/a.cu\"\n#include <lib/all.h>\n# 1 \"/usr/include/lib/all.h\" 1\n" PADDING PADDING
            PADDING PADDING "# 2 \"@/a.cu\" 2\n__global__ void k(float *p) { assert(p); }\n";
    struct reply replies[] = {
        {{" -E "}, .output = unit},
        {{" -ptx "}, .error = "no"},
        {{"ptxwatch_front_end_only"}, .cpu_s = 0.4, .error = STOPPED_AT_END},
        {.lacks = "assert(p)", .cpu_s = 0.3},
        {{COMPARABLE, "<lib/all.h>"}, .output = PTX("ret")},
        {{"<lib/all.h>"}, .cpu_s = 10, .kernels = ONE_KERNEL(100, 0)},
        {.lacks = COMPARABLE, .cpu_s = 2, .kernels = ONE_KERNEL(100, 0)},
        {.output = PTX("ret")},
    };

    ASSERT_ANSWER(source, PREPROCESSED_JOB(ONE_KERNEL(100, 0)), replies, "found; include 1-1 patch same",
                  "\"level\":\"same_program\"");
    replies[COUNT(replies) - 1].output = PTX("trap");
    ASSERT_ANSWER(source, PREPROCESSED_JOB(ONE_KERNEL(100, 0)), replies, "found; include 1-1 suggested",
                  "k is no longer the same");
}

#define INSTANCE(n, m) KERNEL("_Z1kILi" #n "ELi" #m "EEvv", 10##n##m, 0)
#define ENTRY(n, m) ".entry _Z1kILi" #n "ELi" #m "EEvv()\n{\n// ptxwatch 65536\nret;\n}\n"
#define WARNING(n, m, line) \
    "ptxwatch_kernel(1): warning #1215-D: function \"ptxwatch_kernel<N>() [with N=65536UL]\" was declared " \
    "deprecated\n" \
    "          detected during:\n" \
    "            instantiation of \"void k<N,M>() [with N=" #n ", M=" #m "]\" at line " #line " of @/a.cu\n" \
    "            instantiation of \"void pick<N>() [with N=" #n "]\" at line 1" #n " of @/a.cu\n\n"
#define BOTH(EACH, n) EACH(n, 1) EACH(n, 2)
#define WARNINGS(n) WARNING(n, 1, 4) WARNING(n, 2, 5)
#define LIVE_KERNELS INSTANCE(1, 1) "," INSTANCE(1, 2) "," INSTANCE(2, 2) "," INSTANCE(3, 2) "," INSTANCE(4, 2)
#define ALL_KERNELS "[" LIVE_KERNELS "," INSTANCE(2, 1) "," INSTANCE(3, 1) "," INSTANCE(4, 1) "]"
#define DISPATCH(condition) \
    "template <int N, int M> __global__ void k() { }\n" \
    "template <int N> void pick(int m) {\n" \
    "    if (" condition ")\n" \
    "        k<N, 1><<<1, 1>>>();\n" \
    "    else k<N, 2><<<1, 1>>>();\n" \
    "}\n\n\nvoid launch(int n, int m) {\n" \
    "    switch (n) {\n" \
    "    case 1: return pick<1>(m);\n    case 2: return pick<2>(m);\n" \
    "    case 3: return pick<3>(m);\n    case 4: return pick<4>(m);\n    }\n}\n"
#define DISPATCH_UNIT(condition) "# 0 \"@/a.cu\"\n# 1 \"@/a.cu\"\n" DISPATCH(condition)
#define TRACED \
    { \
        {" -ptx "}, .output = BOTH(ENTRY, 1) BOTH(ENTRY, 2) BOTH(ENTRY, 3) BOTH(ENTRY, 4), \
                    .notes = WARNINGS(1) WARNINGS(2) WARNINGS(3) WARNINGS(4) \
    }

TEST(live_instantiations_are_counted_at_the_branches_that_multiply_them)
{
    static const struct reply replies[] = {
        {{" -E "}, .output = DISPATCH_UNIT("m == 1")}, TRACED, {.lacks = "pick", .cpu_s = 0.3}, {.cpu_s = 20}};

    ASSERT_ANSWER(DISPATCH("m == 1"), JOB("ptxas", 20, ALL_KERNELS), replies, "found; dispatch 10-15 3-5",
                  "\"line\":10,\"parameters\":[\"N\"],\"values\":[\"1\",\"2\",\"3\",\"4\"],\"factor\":4");
}

TEST(dead_instantiations_get_if_constexpr_as_a_fix_or_as_advice)
{
    static const struct reply cures[] = {{{" -E "}, .output = DISPATCH_UNIT("N == 1")},
                                         TRACED,
                                         {.lacks = "pick", .cpu_s = 0.3},
                                         {{COMPARABLE}, .output = PTX("ret")},
                                         {{"if constexpr (N"}, .cpu_s = 12, .kernels = "[" LIVE_KERNELS "]"},
                                         {.cpu_s = 20}};
    static const struct reply helps[] = {{{" -E "}, .output = DISPATCH_UNIT("N == 1")},
                                         TRACED,
                                         {.lacks = "pick", .cpu_s = 0.3},
                                         {{COMPARABLE}, .output = PTX("ret")},
                                         {{"if constexpr (N"}, .cpu_s = 16, .kernels = "[" LIVE_KERNELS "]"},
                                         {.cpu_s = 20}};

    ASSERT_ANSWER(DISPATCH("N == 1"), JOB("ptxas", 20, ALL_KERNELS), cures, "found; dispatch 3-5 patch same",
                  "3 kernels can never be launched");
    ASSERT_ANSWER(DISPATCH("N == 1"), JOB("ptxas", 20, ALL_KERNELS), helps,
                  "found; dispatch 10-15 3-5; advice: dispatch 3-5 patch same", "\"count\":8");
}

static double seconds_to_answer(const char *source, const char *job, const struct reply *replies, size_t count,
                                int slots)
{
    json_decref(play(&(struct recording){source, job, replies, count, .is_clocked = true}, slots));
    return clocked_s;
}

TEST(spare_slots_try_the_likely_fix_while_the_profile_is_taken)
{
    static const struct reply replies[] = {
        {{" -E "}, .error = "no"},
        {{" -ptx "}, .cpu_s = 8, .error = "no"},
        {.lacks = "STEPS", .cpu_s = 0},
        {{"#pragma unroll 4\n    for (int i"}, .cpu_s = 3, .kernels = ONE_KERNEL(900, 0)},
        {{"#pragma unroll 1\n    for (int i"}, .cpu_s = 3, .kernels = ONE_KERNEL(500, 0)},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };
    const char *job = JOB("ptxas", 20, ONE_KERNEL(90000, 0));

    assert_true(seconds_to_answer(two_loops, job, replies, COUNT(replies), 2) >= 8 + 3 + 3);
    assert_string_equal(previews.data, "compile profile suspect ");
    assert_float_equal(seconds_to_answer(two_loops, job, replies, COUNT(replies), 16), 8, 1e-6);
}

TEST(spare_slots_try_what_would_follow_a_failure)
{
    /* No edit is a full cure, so the first cap stops them all. The answer needs the pair, and then its mildest
     * form. */
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "STEPS", .cpu_s = 0},
        {.lacks = "unroll\n", .cpu_s = 10, .kernels = ONE_KERNEL(500, 0)},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };
    const char *job = JOB("ptxas", 20, ONE_KERNEL(90000, 0));

    assert_float_equal(seconds_to_answer(two_loops, job, replies, COUNT(replies), 16), 10 + 10, 1e-6);
}

TEST(a_quick_compile_is_shown_at_once_only_when_its_time_is_asked_about)
{
    static const struct reply replies[] = {
        {{" -E "}, .error = "no"},
        {{" -ptx "}, .error = "no"},
        {.lacks = "STEPS", .cpu_s = 0},
        {.cpu_s = 2.5, .kernels = ONE_KERNEL(90000, 0)},
    };
    struct recording recording = {two_loops, JOB("ptxas", 2.5, ONE_KERNEL(90000, 0)), replies, COUNT(replies),
                                  .is_clocked = true};

    json_decref(play(&recording, 2));
    assert_string_equal(text_string(&previews), "");
    recording.metric = "time";
    json_decref(play(&recording, 2));
    assert_true(starts_with(text_string(&previews), "compile "));
}

TEST(a_variable_that_the_ptx_shows_to_be_huge_is_tried_before_any_loop)
{
    static const char source[] = "struct cell { int next = -1; };\n"
                                 "__device__ cell table[1 << 20];\n"
                                 "__global__ void k(float *p) {\n"
                                 "#pragma unroll\n"
                                 "    for (int i = 0; i < 300; i++) p[i] = p[i] / table[i].next;\n"
                                 "}\n";
    static const struct reply replies[] = {
        {{" -E "}, .output = "# 0 \"@/a.cu\"\n# 1 \"@/a.cu\"\nint x;\n"},
        {{" -ptx "}, .output = ".global .align 4 .b8 table[4194304] = {255, 255};\n.entry _Z1kPf()\n{\nret;\n}\n"},
        {{"ptxwatch_front_end_only"}, .cpu_s = 0.4, .error = STOPPED_AT_END},
        {.lacks = "table", .cpu_s = 0.3},
        {.cpu_s = 19, .kernels = ONE_KERNEL(90000, 0)},
    };
    const char *job = JOB("ptxas", 20, ONE_KERNEL(90000, 0));

    ASSERT_ANSWER(source, job, replies, "found; initialiser 2-2", "Default member initialisers count");
    assert_true(seconds_to_answer(source, job, replies, COUNT(replies), 1) < 20);
}

#define FOUR(n) INSTANCE(n, 1) "," INSTANCE(n, 2) "," INSTANCE(n, 3) "," INSTANCE(n, 4)
#define SIXTEEN "[" FOUR(1) "," FOUR(2) "," FOUR(3) "," FOUR(4) "]"

TEST(edits_are_tried_on_a_sample_of_many_instantiations_and_the_fix_on_all)
{
    static const char source[] = "template <int N, int M> __global__ void k(float *p) {\n"
                                 "#pragma unroll\n"
                                 "    for (int i = 0; i < 300; i++) p[i] = p[i] / p[i + N];\n"
                                 "}\n";
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = "300", .cpu_s = 0.3},
        {{"% 1 == 1"}, .cpu_s = 1},
        {{"% 4 == 0", "#pragma unroll "}, .cpu_s = 2, .kernels = ONE_KERNEL(100, 0)},
        {{"% 4 == 0"}, .cpu_s = 25, .kernels = "[" FOUR(1) "]"},
        {{"#pragma unroll 4"}, .cpu_s = 5.5, .kernels = ONE_KERNEL(400, 0)},
        {.cpu_s = 100, .kernels = SIXTEEN},
    };

    ASSERT_ANSWER(source, JOB("ptxas", 100, SIXTEEN), replies, "found; unroll 2-3 patch",
                  "\"after\":{\"cpu_s\":5.5");
}

#define STAGES(cicc, ptxas) \
    "[{\"tool\": \"cicc\", \"arch\": \"sm_90\", \"cpu_s\": " #cicc \
    "}, {\"tool\": \"ptxas\", \"arch\": \"sm_90\", \"cpu_s\": " #ptxas "}]"

TEST(a_compile_that_was_stopped_early_in_ptxas_is_run_on_to_see_which_stage_pays)
{
    static const char job[] = "{\"outcome\": \"time_limit\", \"cpu_s\": 12, \"stages\": " STAGES(10, 2) "}";
    struct reply replies[] = {
        NO_PREPROCESSING,
        {{"ptxwatch_front_end_only"}, .cpu_s = 0.4, .error = STOPPED_AT_END},
        {.lacks = "STEPS", .cpu_s = 0.3},
        {{"#pragma unroll "}, .cpu_s = 1, .kernels = ONE_KERNEL(500, 0)},
        {.cpu_s = 500, .stages = STAGES(10, 12)},
    };

    ASSERT_ANSWER(two_loops, job, replies, "found; unroll 3-4 patch", "\"stage\":\"ptxas\"");
    replies[COUNT(replies) - 1] = (struct reply){.cpu_s = 16, .stages = STAGES(10, 6)};
    ASSERT_ANSWER(two_loops, job, replies, "found; unroll 3-4 patch", "\"stage\":\"cicc\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_loop_gets_the_mildest_factor_that_cures),
        cmocka_unit_test(two_loops_that_share_the_cost_are_one_cause),
        cmocka_unit_test(an_edit_is_not_tried_alone_once_it_has_fallen_short_with_others),
        cmocka_unit_test(a_gain_that_leaves_code_and_memory_alone_is_noise),
        cmocka_unit_test(a_modest_gain_counts_only_for_the_kernels_that_changed),
        cmocka_unit_test(an_edit_that_adds_no_stack_comes_before_a_cheaper_one_that_does),
        cmocka_unit_test(generated_code_gets_the_mildest_flags_that_cure),
        cmocka_unit_test(the_declaration_at_which_the_front_end_stalls_leads_to_its_recursion),
        cmocka_unit_test(a_constexpr_recursion_is_evaluated_unless_it_builds_its_type),
        cmocka_unit_test(a_helper_that_calls_what_it_is_given_is_not_blamed_for_it),
        cmocka_unit_test(templates_that_one_line_alone_asks_for_are_a_cause_together),
        cmocka_unit_test(an_ordinary_error_is_where_its_message_says),
        cmocka_unit_test(an_umbrella_is_narrowed_to_what_the_source_and_then_the_compiler_ask_for),
        cmocka_unit_test(a_header_goes_only_if_the_compilers_output_stays_the_same),
        cmocka_unit_test(live_instantiations_are_counted_at_the_branches_that_multiply_them),
        cmocka_unit_test(dead_instantiations_get_if_constexpr_as_a_fix_or_as_advice),
        cmocka_unit_test(spare_slots_try_the_likely_fix_while_the_profile_is_taken),
        cmocka_unit_test(spare_slots_try_what_would_follow_a_failure),
        cmocka_unit_test(a_quick_compile_is_shown_at_once_only_when_its_time_is_asked_about),
        cmocka_unit_test(a_variable_that_the_ptx_shows_to_be_huge_is_tried_before_any_loop),
        cmocka_unit_test(edits_are_tried_on_a_sample_of_many_instantiations_and_the_fix_on_all),
        cmocka_unit_test(a_compile_that_was_stopped_early_in_ptxas_is_run_on_to_see_which_stage_pays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
