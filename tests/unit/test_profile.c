/* The readers of what the toolchain says of a compile, and the rewriting of its command. */
#include "keeper/pace.h"
#include "nvcc/demangle.h"
#include "nvcc/trace.h"
#include "probe/confine.h"
#include "probe/targets.h"
#include "profile/chains.h"
#include "profile/code_map.h"

#include "check.h"

#include <math.h>

static const char trace[] =
    "{\"otherData\" : {\"inputFiles\": [\"a.cu\"]}, \"traceEvents\" : [ {}\n"
    " , {\"args\" : {\"detail\" :  \"cudafe++\"},\"dur\" : 5445734 , \"name\" : \"cudafe++\", \"ph\" : \"X\", "
    "\"ts\" : 1 },"
    "{\"args\":{\"detail\":\"/usr/include/tiny.h\"},\"dur\":2,\"name\":\"Processing Header "
    "File\",\"ph\":\"X\",\"ts\":1010},"
    "{\"args\":{\"detail\":\"lib::f [lib::f<'},{'>(\\\"dur\\\")]\"},\"dur\":4000,\"name\":\"Instantiating Template "
    "Function\",\"ts\":2000},"
    "{\"args\":{\"detail\":\"/usr/include/big.h\"},\"dur\":6000,\"name\":\"Processing Header "
    "File\",\"ph\":\"X\",\"ts\":1500},"
    "{\"args\":{\"detail\":\"a.ii\"},\"dur\":10000,\"name\":\"CUDA C++ Front-End\",\"ph\":\"X\",\"ts\":1000}]}";

static void read_trace(const char *text, span_list *spans)
{
    json_auto_t *condensed = trace_condense_text(text, strlen(text));

    trace_read(condensed, NULL, spans);
}

TEST(a_trace_is_nested_and_each_second_is_counted_once)
{
    span_list spans = {0};

    read_trace(trace, &spans);
    assert_int_equal(spans.count, 3);
    assert_string_equal(spans.at[2].name, "lib::f");
    for (int i = 0; i < 3; i++) {
        assert_int_equal(spans.at[i].parent, i - 1);
        assert_float_equal(spans.at[i].own_s, i == 1 ? 0.002 : 0.004, 1e-6);
    }
    trace_free(&spans);
}

/* The compile gets a core for 1 s, waits, and ends with 2 s more. It is sampled as a keeper would. */
static json_t *pace_with_wait(double wait_s)
{
    struct pace pace = {0};

    for (int sample = 1; sample * 0.05 < wait_s + 3; sample++)
        pace_add(&pace, sample * 0.05, fmin(sample * 0.05, 1) + fmax(0, sample * 0.05 - 1 - wait_s));
    return pace_json(&pace);
}

TEST(a_wait_for_a_core_is_counted_against_no_span)
{
    for (int wait_s = 0; wait_s < 200; wait_s++) {
        json_auto_t *pace = pace_with_wait(wait_s);
        int resumed_us = (wait_s + 1) * 1000000;
        json_auto_t *condensed = json_pack("[[i,i,i,s],[i,i,i,s]]", SPAN_HEADER, 0, resumed_us, "waits.h",
                                           SPAN_TEMPLATE, resumed_us, 2000000, "works");
        span_list spans = {0};

        trace_read(condensed, pace, &spans);
        assert_float_equal(spans.at[0].own_s, 1, 0.06);
        assert_float_equal(spans.at[1].own_s, 2, 0.06);
        trace_free(&spans);
    }
}

TEST(a_long_compiles_pace_keeps_even_marks)
{
    struct pace pace = {0};

    for (int sample = 1; sample <= 12000; sample++)
        pace_add(&pace, sample * 0.05, sample * 0.025);
    assert_in_range(pace.count, PACE_MARKS / 2, PACE_MARKS);
    assert_float_equal(pace.marks[pace.count - 1].cpu_s, 300, pace.step_s);
    for (int i = 1; i < pace.count; i++)
        assert_true(pace.marks[i].cpu_s - pace.marks[i - 1].cpu_s < 2 * pace.step_s);
}

TEST(any_trace_gives_parents_before_children)
{
    for (int round = 0; round < 3000; round++) {
        AUTO_FREE char *text = mangle(trace, "{}\",:9-");
        span_list spans = {0};

        read_trace(text, &spans);
        VEC_EACH (span, &spans)
            assert_true(span->parent < span - spans.at);
        trace_free(&spans);
    }
}

static const char unit_text[] =
    "# 0 \"/p/a.cu\"\n# 0 \"<command-line>\"\n# 1 \"/cuda/runtime.h\" 1\nint cudaFree(void *);\n"
    "# 0 \"<command-line>\" 2\n# 1 \"/p/a.cu\"\n\n#include <lib/all.h>\n# 2 \"/p/a.cu\"\n"
    "# 1 \"/inc/lib/all.h\" 1 3\nnamespace lib { inline namespace v1 { template <class T = int> struct Box;\n"
    "template <class T> void sort(T); } }\n#define LIB_LIMIT 4\n#include \"impl.h\"\n"
    "# 1 \"/inc/lib/impl.h\" 1 3\nnamespace lib::inner { inline void raw() { asm(R\"X(\n{ )\" (\n)X\"); } }\n"
    "namespace lib { template <class T> struct Box : Base<T> { void method() {} };\n"
    "template <class T> __attribute__((global)) void sort(T) { }\nnamespace detail { struct Hidden {}; } }\n"
    "# 5 \"/inc/lib/all.h\" 2 3\n# 3 \"/p/a.cu\" 2\n#include <lib/impl.h>\n";

static const char *defining_file(const struct unit *unit, const char *name)
{
    return unit_find_definition(unit, name) == NO_FILE ? "none"
                                                       : unit->files.at[unit_find_definition(unit, name)].path;
}

TEST(a_name_from_an_opened_namespace_needs_both_files)
{
    struct unit unit;

    unit_read(&unit, &(struct program){0},
              "# 0 \"/p/a.cu\"\n# 1 \"/inc/tensor.h\" 1\nnamespace at { class Tensor {}; }\n"
              "# 1 \"/inc/types.h\" 1\nnamespace torch { using namespace at; }\n"
              "# 1 \"/inc/archive.h\" 1\nnamespace torch { using at::Tensor; using ::Other; }\n"
              "namespace cg { namespace __v1 { void sync() {} } using namespace __v1; }\n");
    assert_string_equal(defining_file(&unit, "torch::Tensor"), "/inc/tensor.h");
    assert_int_equal(unit_find_opener(&unit, "torch::Tensor"), unit_find_file(&unit, "/inc/types.h"));
    assert_string_equal(defining_file(&unit, "torch::Other"), "/inc/archive.h");
    assert_string_equal(defining_file(&unit, "cg::sync"), "/inc/archive.h");
    assert_int_equal(unit_find_opener(&unit, "at::Tensor"), NO_FILE);
    unit_fini(&unit);
}

TEST(a_unit_knows_its_includes_definitions_and_kernels)
{
    struct unit unit;

    unit_read(&unit, &(struct program){0}, unit_text);
    assert_true(unit.files.at[unit_find_file(&unit, "/cuda/runtime.h")].is_floor);
    assert_int_equal(unit.includes.count, 3);
    assert_int_equal(unit.includes.at[0].line, 2);
    assert_int_equal(unit.includes.at[2].line, 3);
    assert_int_equal(unit.includes.at[2].to, unit_find_file(&unit, "/inc/lib/impl.h")); /* though it was skipped */
    assert_string_equal(defining_file(&unit, "LIB_LIMIT"), "/inc/lib/all.h");
    assert_string_equal(defining_file(&unit, "lib::Box"), "/inc/lib/impl.h");
    assert_string_equal(defining_file(&unit, "lib::sort"), "/inc/lib/impl.h");
    assert_string_equal(defining_file(&unit, "lib::inner::raw"), "/inc/lib/impl.h");
    assert_string_equal(defining_file(&unit, "lib::method"), "none");
    assert_string_equal(defining_file(&unit, "lib::detail::Hidden"), "none");
    assert_int_equal(unit.kernels.count, 1);
    assert_int_equal(unit.kernels.at[0].line, 5);
    unit_fini(&unit);
}

static size_t count_of(const char *text, const char *word)
{
    size_t count = 0;

    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

TEST(any_unit_gets_one_mark_for_each_kernel)
{
    for (int round = 0; round < 3000; round++) {
        AUTO_FREE char *text = mangle(unit_text, "{}()\"'#\n<:;");
        AUTO_TEXT struct text marked = {0};
        struct unit unit;

        unit_read(&unit, &(struct program){0}, text);
        chains_mark(&unit, &marked);
        assert_int_equal(count_of(marked.data, "__PRETTY_FUNCTION__"), unit.kernels.count);
        VEC_EACH (include, &unit.includes)
            assert_true(include->to < (int)unit.files.count);
        unit_fini(&unit);
    }
}

static const char warnings[] = "ptxwatch_kernel(1): warning #1215-D: function \"ptxwatch_kernel<N>() [with "
                               "N=65536UL]\" was declared deprecated\n"
                               "          detected during instantiation of \"void lib::v1::k<T,N>(T) [with "
                               "T=pair<int, void (*)(int, int)>, N=4]\" at line 3 of /p/a.cu\n\n";
static const char ptx[] =
    ".entry _Z1k()\n{\n.loc 1 2 3, function_name $L__info_string0, inlined_at 1 4 5\n// ptxwatch 65536\nret;\n}\n"
    ".file 1 \"/p/a.cu\"\n.section .debug_str\n{\n$L__info_string0:\n.b8 95,90,49\n.b8 102,118,0\n}\n";

TEST(a_kernel_is_matched_with_its_parameters_and_inlined_names)
{
    struct code_map map = {0};
    chain_list chains = {0};

    chains_read(&chains, &(struct unit){0}, &(struct program){0}, warnings, ptx);
    assert_string_equal(chains.at[0].symbol, "_Z1k");
    assert_int_equal(chains.at[0].parameters.count, 2);
    assert_string_equal(chains.at[0].parameters.at[0], "T=pair<int, void (*)(int, int)>");
    code_map_read(&map, &(struct program){0}, ptx, NULL);
    assert_string_equal(map.names.at[map.frames.at[0].name], "_Z1fv");
    code_map_fini(&map);
    chains_fini(&chains);
}

TEST(any_warnings_and_ptx_give_at_most_a_chain_a_kernel)
{
    for (int round = 0; round < 3000; round++) {
        AUTO_FREE char *said = mangle(warnings, "\"[]<>(),\n "), *code = mangle(ptx, "$,{}\n 9");
        struct code_map map = {0};
        chain_list chains = {0};

        chains_read(&chains, &(struct unit){0}, &(struct program){0}, said, code);
        code_map_read(&map, &(struct program){0}, code, NULL);
        assert_true(chains.count <= count_of(code, ".entry"));
        code_map_fini(&map);
        chains_fini(&chains);
    }
}

TEST(a_short_name_has_no_versions_and_fits_a_line)
{
    assert_and_free(
        demangle_short("void cub::CUB_300001_SM_900::k<cuda::std::__4::plus<int>, (anonymous namespace)::T>(int)"),
        "cub::k<cuda::std::plus<int>, T>");
    assert_and_free(
        demangle_short(
            "k<first<with_a_very_long_argument_indeed, and_another_of_that_kind, and_then_a_third_one_too>, 4>()"),
        "k<first<...>, 4>");
}

TEST(a_path_in_an_unknown_option_leads_into_the_copy_unless_it_is_read)
{
    static const char *const rewritten[][2] = {
        {"-Xcompiler=-MD,-MF,/p/a.d", "-Xcompiler=-MD,-MF,/copy/p/a.d"},
        {"-MF/p/deps/a.d", "-MF/copy/p/deps/a.d"},
        {"-Wl,-Map=../../../../out/a.map", "-Wl,-Map=/copy/out/a.map"},
        {"-fdump-tree-all=dumps/a", "-fdump-tree-all=/copy/p/dumps/a"},
        {"-Xcompiler=-Iinc,-isystem,sys/inc,-O2", "-Xcompiler=-I/p/inc,-isystem,/p/sys/inc,-O2"},
        {"-ccbin=bin/g++", "-ccbin=/p/bin/g++"},
        {"-ccbin=g++-12", "-ccbin=g++-12"},
        {"-DROOT=/p/data", "-DROOT=/p/data"},
    };

    for (size_t i = 0; i < COUNT(rewritten); i++) {
        struct confinement confinement = {.cwd = "/p", .tree = "/copy"};

        assert_and_free(confine_word(&confinement, rewritten[i][0]), rewritten[i][1]);
        strings_fini(&confinement.folders);
    }
}

TEST(a_stage_leads_to_its_own_target)
{
    static const char *const expected[][4] = {
        {"-arch=sm_90a", "sm_90", "sm_90a", "sm_90a"},
        {"-arch=compute_80", "sm_80", "sm_80", ""},
        {"-arch=compute_80 -code=sm_80,sm_86", "sm_86", "sm_80", "sm_86"},
        {"-gencode=arch=compute_100f,code=sm_100", "sm_100f", "sm_100f", "sm_100"},
        {"-gencode=arch=compute_90,code=compute_90 -gencode=arch=compute_90,code=sm_90", "sm_90", "sm_90", "sm_90"},
        {"-gencode=arch=compute_75,code=[sm_75,sm_89] -gencode=arch=compute_90,code=compute_90", "sm_90", "sm_90",
         ""},
        {"-arch=all-major", "sm_80", "sm_80", "sm_80"},
    };

    for (size_t i = 0; i < COUNT(expected); i++) {
        AUTO_STRINGS struct strings words = {0};
        struct command command;

        strings_add(&words, "nvcc");
        strings_add_split(&words, expected[i][0], ' ');
        command_parse(&command, words.at, "/");
        struct target target = targets_find(&command, expected[i][1]);
        assert_string_equal(target.virtual, expected[i][2]);
        assert_string_equal(target.real, expected[i][3]);
        command_fini(&command);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_nested_and_each_second_is_counted_once),
        cmocka_unit_test(a_wait_for_a_core_is_counted_against_no_span),
        cmocka_unit_test(a_long_compiles_pace_keeps_even_marks),
        cmocka_unit_test(any_trace_gives_parents_before_children),
        cmocka_unit_test(a_name_from_an_opened_namespace_needs_both_files),
        cmocka_unit_test(a_unit_knows_its_includes_definitions_and_kernels),
        cmocka_unit_test(any_unit_gets_one_mark_for_each_kernel),
        cmocka_unit_test(a_kernel_is_matched_with_its_parameters_and_inlined_names),
        cmocka_unit_test(any_warnings_and_ptx_give_at_most_a_chain_a_kernel),
        cmocka_unit_test(a_short_name_has_no_versions_and_fits_a_line),
        cmocka_unit_test(a_path_in_an_unknown_option_leads_into_the_copy_unless_it_is_read),
        cmocka_unit_test(a_stage_leads_to_its_own_target),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
