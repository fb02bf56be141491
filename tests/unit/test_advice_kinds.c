/* Each kind of advice on a build against recorded probes. The answer must be the same on any number of slots. */
#include "recorded.h"

#include "advice/advice_answer.h"
#include "base/machine.h"

#define ARCH "-arch=sm_90"
#define STAGE(tool, arch, seconds) "{\"tool\": \"" tool "\", \"arch\": \"" arch "\", \"cpu_s\": " #seconds "}"
#define FRONT STAGE("cc1plus", "", 1) "," STAGE("cudafe++", "", 2) ","
#define DEVICE(arch, seconds) \
    STAGE("cc1plus", "", 1) "," STAGE("cicc", arch, seconds) "," STAGE("ptxas", arch, 1) ","
#define HOST STAGE("cc1plus", "", 2)
#define USUAL_STAGES "[" FRONT DEVICE("sm_90", 3) HOST "]"
/* The judge's compile, and what it makes: variables that other files can use. */
#define COMPARABLE "-Xcompiler=-fno-lto"
#define PTX(variables) ".version 8.4\n.target sm_90\n" variables
#define VARIABLE(name, value) ".visible .global .u32 " #name " = " #value ";\n"
#define NO_PREPROCESSING \
    {{" -E "}, .error = "no"}, \
    { \
        {" -ptx "}, .error = "no" \
    }
#define UNCHANGED \
    { \
        .cpu_s = 10, .stages = USUAL_STAGES \
    }

/* Each compile took 10 s. Their files are named a.cu, b.cu and so on. */
struct project {
    const char *sources[4], *flags, *stages;
    int code_bytes;
    const char *link;     /* the host compiler's command, or NULL */
    const char *repeated; /* the JSON of the kernels that several compiles have, or NULL */
};

static const struct project *building;
static const json_t *compiles;

static void read_job(int64_t id, struct job *job)
{
    job_read(job, json_array_get(compiles, (size_t)id - 1), &(struct error){0});
}

static json_t *host_commands(int64_t build_id)
{
    AUTO_STRINGS struct strings argv = {0};
    AUTO_FREE char *folder = path_current();

    (void)build_id;
    strings_add_split(&argv, building->link ? building->link : "", ' ');
    return json_pack("[{s:s,s:o}]", "cwd", folder, "argv", json_of_strings(argv.at));
}

static json_t *repeated_kernels(int64_t build_id)
{
    (void)build_id;
    return building->repeated ? json_loads(building->repeated, 0, NULL) : NULL;
}

static json_t *record_compile(const struct project *project, int index)
{
    AUTO_FREE char *folder = path_current(), *name = xformat("%c.cu", 'a' + index);
    AUTO_FREE char *line = xformat("./nvcc %s -c %s", project->flags ? project->flags : ARCH, name);
    AUTO_STRINGS struct strings argv = {0};
    struct snapshot snapshot;
    struct command command;
    struct digest digest;

    write_with_folder(name, project->sources[index]);
    strings_add_split(&argv, line, ' ');
    command_parse(&command, argv.at, folder);
    snapshot_take(&snapshot, &command);
    assert_int_equal(snapshot_save(&snapshot, "snapshots", &digest, &(struct error){0}), 0);
    json_t *job = json_pack("{s:i,s:s,s:s,s:s,s:s,s:s,s:s,s:s,s:i,s:i,s:i,s:o}", "id", index + 1, "outcome", "ok",
                            "cwd", folder, "source", command.sources.at[0], "output", command.outputs.at[0],
                            "snapshot", digest.hex, "toolkit", "12.4.131", "started_at", "2026-01-31T09:30:00.000Z",
                            "wall_s", 10, "cpu_s", 10, "code_bytes", project->code_bytes, "stages",
                            json_loads(project->stages ? project->stages : USUAL_STAGES, 0, NULL));
    snapshot_fini(&snapshot);
    command_fini(&command);
    return job;
}

static json_t *advise(const struct project *project, const struct recording *recording, int slots)
{
    struct question question = begin_playing(recording, slots);
    json_auto_t *json = json_pack("{s:i,s:[]}", "id", 1, "compiles");
    struct build build;

    building = project;
    compiles = json_object_get(json, "compiles");
    question.read_job = read_job;
    question.host_commands = host_commands;
    question.repeated_kernels = repeated_kernels;
    for (int i = 0; i < (int)COUNT(project->sources) && project->sources[i]; i++)
        json_array_append_new(json_object_get(json, "compiles"), record_compile(project, i));
    build_read(&build, json);
    json_t *answer = advice_answer(&question, &build, NULL, &(struct error){0});
    build_fini(&build);
    return answer;
}

static void add_names(struct text *line, const json_t *words)
{
    JSON_EACH (word, words)
        text_printf(line, " %s", path_base(json_string_value(word)));
}

/* `expected` is that kind's saving, level, links, flags and sources; or "". `quoted` is somewhere in the answer. */
static void assert_advice(const struct project *project, const struct recording *recording, const char *kind,
                          const char *expected, const char *quoted)
{
    for (int slots = 1; slots <= 16; slots *= 4) {
        json_auto_t *answer = advise(project, recording, slots);
        AUTO_FREE char *all = json_line(answer);
        AUTO_TEXT struct text line = {0};

        JSON_EACH (advice, json_object_get(answer, "advice")) {
            const json_t *change = json_get_present(advice, json_get_present(advice, "fix") ? "fix" : "suggestion");
            const json_t *proof = json_object_get(change, "proof");

            if (!equals(json_get_string(advice, "kind"), kind))
                continue;
            text_printf(&line, "%.0f s, %s, %d links:", json_get_number(advice, "alone_cpu_s"),
                        proof ? json_get_string(proof, "level") : "by hand", (int)json_get_integer(proof, "links"));
            add_names(&line, json_object_get(change, "flags"));
            add_names(&line, json_object_get(change, "remove_flags"));
            add_names(&line, json_object_get(change, "sources"));
            JSON_EACH (unit, json_object_get(change, "units"))
                add_names(&line, json_object_get(unit, "sources"));
        }
        if (!equals(text_string(&line), expected) || !strstr(all, quoted))
            fail_msg("'%s' is not '%s' with '%s': %s", text_string(&line), expected, quoted, all);
    }
}

#define ASSERT_ADVICE(project, replies, ...) \
    assert_advice(&(project), &(struct recording){NULL, NULL, replies, .count = COUNT(replies)}, __VA_ARGS__)
#define LINK "g++ a.o b.o c.o -o program"

TEST(files_of_one_program_merge_without_the_one_that_would_change)
{
    struct project project = {{"int in_a;\n", "int in_b;\n", "int in_c;\n"}, .code_bytes = 9000, .link = LINK};
    struct reply replies[] = {
        {{"g++ "}, .cpu_s = 1},
        NO_PREPROCESSING,
        {{COMPARABLE, "\"b.cu\"", "\"c.cu\""}, .output = PTX(VARIABLE(a, 1) VARIABLE(b, 9) VARIABLE(c, 3))},
        {{COMPARABLE, "\"c.cu\""}, .output = PTX(VARIABLE(a, 1) VARIABLE(c, 3))},
        {{COMPARABLE, "in_a"}, .output = PTX(VARIABLE(a, 1))},
        {{COMPARABLE, "in_b"}, .output = PTX(VARIABLE(b, 2))},
        {{COMPARABLE, "in_c"}, .output = PTX(VARIABLE(c, 3))},
        UNCHANGED,
    };

    ASSERT_ADVICE(project, replies, "merge", "10 s, same_program, 1 links: a.cu c.cu",
                  "in b.cu, b is no longer the same");
    project.link = "g++ a.o b.o -o program";
    replies[4].output = PTX(VARIABLE(a, 7));
    replies[5] = (struct reply){{COMPARABLE}, .output = PTX("")};
    ASSERT_ADVICE(project, replies, "merge", "10 s, same_program, 1 links: a.cu b.cu", "a_unity.cu");
    project.link = NULL;
    ASSERT_ADVICE(project, replies, "merge", "", "\"complete\":true");
}

TEST(a_change_that_breaks_the_link_is_only_a_suggestion)
{
    struct project project = {{"int in_a;\n", "int in_b;\n"}, .code_bytes = 9000, .link = LINK};
    static const struct reply replies[] = {
        {{"g++ ", "/b.o"}, .cpu_s = 1},
        {{"g++ "}, .error = "c.o: undefined reference to `lost'"},
        NO_PREPROCESSING,
        {{COMPARABLE}, .output = PTX("")},
        UNCHANGED,
    };

    ASSERT_ADVICE(project, replies, "merge", "10 s, unproven, 0 links: a.cu b.cu",
                  "program then doesn't link: undefined reference to `lost'");
}

TEST(a_file_becomes_cpp_only_if_it_stays_the_same_program)
{
    struct project project = {{"int in_a;\n", "int in_b;\n", "__global__ void k() {}\n"}, .code_bytes = 0};
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {{COMPARABLE, "-x c++", "in_b"}, .output = PTX(VARIABLE(v, 2))},
        {{COMPARABLE}, .output = PTX(VARIABLE(v, 1))},
        {{"-x c++"}, .cpu_s = 3, .stages = "[" STAGE("cc1plus", "", 3) "]"},
        UNCHANGED,
    };

    ASSERT_ADVICE(
        project, replies, "host_only",
        "7 s, same_program, 0 links: -x c++ -include cuda_runtime.h -include math.h -include string.h a.cu",
        "\"reason\":\"in b.cu, v is no longer the same");
}

TEST(a_kernel_that_a_constructor_launches_stays_in_sight)
{
    struct project project = {{"#include \"buffer.h\"\nint in_a;\n"}, .code_bytes = 0};
    static const struct reply replies[] = {
        NO_PREPROCESSING,
        {{COMPARABLE}, .output = PTX("")},
        {{"-x c++"}, .cpu_s = 3, .stages = "[" STAGE("cc1plus", "", 3) "]"},
        UNCHANGED,
    };

    write_with_folder("buffer.h", "struct Buffer {\n  void fill() { k<<<1, 1>>>(); }\n};\n");
    ASSERT_ADVICE(project, replies, "host_only",
                  "7 s, same_program, 0 links: -x c++ -include cuda_runtime.h -include math.h -include string.h "
                  "-DHOST_CODE_ONLY a.cu",
                  "+#ifndef HOST_CODE_ONLY");
    write_with_folder("buffer.h", "struct Buffer {\n  Buffer() { k<<<1, 1>>>(); }\n};\n");
    ASSERT_ADVICE(project, replies, "host_only", "", "\"complete\":true");
    write_with_folder("buffer.h", "void fill(int) { k<<<1, 1>>>(); }\nvoid fill(long) {}\n");
    ASSERT_ADVICE(project, replies, "host_only", "", "\"complete\":true");
}

TEST(a_merge_leaves_a_unit_for_each_core)
{
    struct project project = {{"int in_a;\n", "int in_b;\n", "int in_c;\n", "int in_d;\n"},
                              .code_bytes = 9000,
                              .link = "g++ a.o b.o c.o d.o -o program"};
    static const struct reply replies[] = {
        {{"g++ "}, .cpu_s = 1}, NO_PREPROCESSING, {{COMPARABLE}, .output = PTX("")}, UNCHANGED};

    if (machine_usable_cores() < 2)
        skip();
    ASSERT_ADVICE(project, replies, "merge", "20 s, same_program, 1 links: a.cu b.cu c.cu d.cu",
                  "Compile 4 files as 2");
}

#define WITH_SHARED(name, type) "__global__ void " name "() { extern __shared__ " type " buffer[]; }\n"

TEST(files_that_give_their_shared_array_different_types_stay_apart)
{
    struct project project = {{WITH_SHARED("a", "float"), WITH_SHARED("b", "int"), WITH_SHARED("c", "float")},
                              .code_bytes = 9000,
                              .link = LINK};
    static const struct reply replies[] = {
        {{"g++ "}, .cpu_s = 1}, NO_PREPROCESSING, {{COMPARABLE}, .output = PTX("")}, UNCHANGED};

    ASSERT_ADVICE(project, replies, "merge", "10 s, same_program, 1 links: a.cu c.cu",
                  "b.cu gives its shared array buffer another type");
}

#define UNDER_IF(code) "#include \"calls.h\"\n#ifdef OTHER\n" code "\n#endif\n"

TEST(files_stay_apart_for_what_another_configuration_would_share_or_reorder)
{
    struct project project = {{UNDER_IF("int a() { return ++calls; }"), UNDER_IF("int b() { return ++calls; }")},
                              .code_bytes = 9000,
                              .link = LINK};
    static const struct reply replies[] = {
        {{"g++ "}, .cpu_s = 1}, NO_PREPROCESSING, {{COMPARABLE}, .output = PTX("")}, UNCHANGED};

    write_with_folder("calls.h", "#pragma once\nstatic int calls;\n");
    ASSERT_ADVICE(project, replies, "merge", "", "might share its own copy of calls");
    project.sources[0] = UNDER_IF("REGISTER(a);");
    project.sources[1] = UNDER_IF("int b = lookup();");
    ASSERT_ADVICE(project, replies, "merge", "", "initialisers of b.cu and a.cu might run in another order");
    project.sources[0] = UNDER_IF("double a[4], *c = nullptr;\nvoid f(int);");
    ASSERT_ADVICE(project, replies, "merge", "10 s, same_program, 1 links: b.cu a.cu",
                  "build your other configurations");
}

TEST(a_debugging_flag_is_priced_and_its_removal_is_a_hint)
{
    struct project project = {{"int in_a;\n", "int in_b;\n"}, ARCH " -G", .code_bytes = 9000};
    struct reply replies[] = {
        NO_PREPROCESSING,
        {.lacks = " -G ", .cpu_s = 8, .stages = "[" FRONT DEVICE("sm_90", 1) HOST "]"},
        UNCHANGED,
    };

    ASSERT_ADVICE(project, replies, "flag", "4 s, hint, 0 links: -G a.cu b.cu", "a debugger can't step");
    replies[2].cpu_s = 10;
    replies[2].stages = USUAL_STAGES;
    ASSERT_ADVICE(project, replies, "flag", "", "-G costs next to nothing");
}

TEST(an_architecture_is_priced_from_the_history_and_only_suggested)
{
    struct project project = {{"int in_a;\n"},
                              "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90",
                              "[" FRONT DEVICE("sm_80", 1) DEVICE("sm_90", 0) "{}]",
                              .code_bytes = 9000};
    static const struct reply replies[] = {NO_PREPROCESSING, UNCHANGED};

    ASSERT_ADVICE(project, replies, "architecture", "4 s, unproven, 0 links: -gencode=arch=compute_80,code=sm_80",
                  "sm_80");
}

#define PADDING \
    "int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, c0, c1, c2, c3;\n"
#define INCLUDING(name) "#include <lib/all.h>\nint in_" name ";\n"
#define UNIT(name) \
    "# 0 \"@/" name ".cu\"\n# 1 \"@/" name \
    ".cu\"\n#include <lib/all.h>\n# 1 \"/usr/include/lib/all.h\" 1\n" PADDING PADDING PADDING "# 2 \"@/" name \
    ".cu\" 2\nint in_" name ";\n"

TEST(a_file_keeps_the_header_that_it_would_miss_and_the_others_lose_it)
{
    struct project project = {{INCLUDING("a"), INCLUDING("b")}, .code_bytes = 9000};
    static const struct reply replies[] = {
        {{" -E ", "in_a"}, .cpu_s = 1, .output = UNIT("a")},
        {{" -E ", "in_b"}, .cpu_s = 1, .output = UNIT("b")},
        NO_PREPROCESSING,
        {.lacks = "in_", .cpu_s = 0.5},
        {{COMPARABLE, "in_b", "<lib/all.h>"}, .output = PTX(VARIABLE(registered, 1))},
        {{COMPARABLE}, .output = PTX("")},
        {.lacks = "<lib/all.h>", .cpu_s = 2},
        UNCHANGED,
    };

    ASSERT_ADVICE(project, replies, "include", "8 s, same_program, 0 links:",
                  "b.cu keeps its headers, because in b.cu, registered is no longer defined");
}

TEST(a_kernel_counts_as_repeated_only_within_one_program)
{
    struct project project = {{"#include <k.h>\nint in_a;\n", "#include <k.h>\nint in_b;\n"},
                              .code_bytes = 9000,
                              .link = LINK,
                              .repeated = "[{\"name\": \"void k<1>()\", \"jobs\": \"1,2\", \"code_bytes\": 9000}]"};
    static const struct reply replies[] = {{{"g++ "}, .cpu_s = 1}, NO_PREPROCESSING, UNCHANGED};

    ASSERT_ADVICE(project, replies, "repeated_kernel", "2 s, by hand, 0 links:", "Compile k once, and not 2 times");
    project.link = "g++ a.o -o program";
    ASSERT_ADVICE(project, replies, "repeated_kernel", "", "\"advice\":[");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_one_program_merge_without_the_one_that_would_change),
        cmocka_unit_test(a_change_that_breaks_the_link_is_only_a_suggestion),
        cmocka_unit_test(a_file_becomes_cpp_only_if_it_stays_the_same_program),
        cmocka_unit_test(a_kernel_that_a_constructor_launches_stays_in_sight),
        cmocka_unit_test(a_merge_leaves_a_unit_for_each_core),
        cmocka_unit_test(files_stay_apart_for_what_another_configuration_would_share_or_reorder),
        cmocka_unit_test(files_that_give_their_shared_array_different_types_stay_apart),
        cmocka_unit_test(a_debugging_flag_is_priced_and_its_removal_is_a_hint),
        cmocka_unit_test(an_architecture_is_priced_from_the_history_and_only_suggested),
        cmocka_unit_test(a_file_keeps_the_header_that_it_would_miss_and_the_others_lose_it),
        cmocka_unit_test(a_kernel_counts_as_repeated_only_within_one_program),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
