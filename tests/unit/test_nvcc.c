#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "check.h"
#include "nvcc/command.h"
#include "nvcc/demangle.h"
#include "nvcc/diagnostics.h"
#include "nvcc/images.h"
#include "nvcc/ptx.h"
#include "nvcc/snapshot.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void parse(struct command *command, const char *line)
{
    AUTO_STRINGS struct strings words = {0};

    command_split_options(line, &words);
    command_parse(command, words.at, "/no/where");
}

static void assert_output(const char *line, const char *output)
{
    struct command command;

    parse(&command, line);
    assert_string_equal(command.outputs.count ? command.outputs.at[0] : "none", output);
    command_fini(&command);
}

static size_t words_taken(const char *tool, char *option)
{
    struct command command;

    command_parse(&command, (char *[]){(char *)tool, option, "next", NULL}, "/no/where");
    size_t count = command.arguments.at->count;
    command_fini(&command);
    return count;
}

/* NVIDIA's tools list "--long <value> (-short)", and clang "  -name <value>  Its meaning". */
static size_t check_help(const char *tool, const char *pattern)
{
    AUTO_FREE char *asking = xformat("%s --help 2>/dev/null", tool);
    FILE *help = popen(asking, "r"); /* NOLINT(cert-env33-c) */
    char line[1024];
    regex_t entry;
    regmatch_t parts[5];
    size_t checked = 0;

    assert_int_equal(regcomp(&entry, pattern, REG_EXTENDED), 0);
    while (fgets(line, sizeof line, help)) {
        if (regexec(&entry, line, COUNT(parts), parts, 0))
            continue;
        for (size_t i = 1; i < COUNT(parts); i += 3) {
            AUTO_FREE char *name = parts[i].rm_so < 0
                                       ? NULL
                                       : xstrndup(line + parts[i].rm_so, (size_t)(parts[i].rm_eo - parts[i].rm_so));

            /* The help leaves out these options' values. */
            if (!name ||
                among(name,
                      "--dependency-output -MF --def-load-cache -dlcm --def-store-cache -dscm --force-load-cache "
                      "-flcm --force-store-cache -fscm --nvvmpath -nvvmpath --uidx-file -uidx --apply-controls "
                      "-apply-controls"))
                continue;
            if (words_taken(tool, name) != (parts[2].rm_so < 0 ? 1 : 2))
                fail_msg("%s's %s is misread", tool, name);
            checked++;
        }
    }
    regfree(&entry);
    pclose(help);
    return checked;
}

TEST(options_take_a_value_where_their_tools_help_says_so)
{
    const char *nvidia = "^(--[^ ]+)( [<{][^(]*)? *(\\((-[^)]+)\\))? *\n";

    assert_true(check_help("nvcc", nvidia) > 200);
    assert_true(check_help("ptxas", nvidia) > 60);
    assert_true(check_help("nvlink", nvidia) > 50);
    assert_true(check_help("clang++", "^  (-[-+_#a-zA-Z0-9]+)( <[^ ]*>)?[ \n]") > 300);
    assert_int_equal(words_taken("clang++", "-Werror"), 1);
}

TEST(nvccs_variables_surround_its_own_words)
{
    struct command given, merged;

    parse(&given, "ccache nvcc -t2 -c a.cu");
    command_merge_variables(&merged, &given, "-t8 -DA=\"x y\"", "-DB=a\\ -keep");
    assert_string_equal(command_find(&merged, "-t")->value, "2");
    assert_string_equal(merged.arguments.at[1].value, "A=\"x y\"");
    assert_non_null(command_find(&merged, "-keep"));
    command_fini(&given);
    command_fini(&merged);
    parse(&given, "ptxas -c a.ptx");
    command_merge_variables(&merged, &given, "-t8", NULL);
    assert_int_equal(merged.words.count, 3);
    assert_null(merged.mode);
    command_fini(&given);
    command_fini(&merged);
}

TEST(quotes_mean_what_they_mean_to_nvcc)
{
    char path[] = "/tmp/options-XXXXXX";
    const char *text = "-DA=\\\"600\\\" -D B=\\\\\\\"s\\\\\\\" \"-I/a b\" -I\\\"/c,d\\\",/e";
    int fd = mkstemp(path);
    AUTO_STRINGS struct strings words = {0};
    struct command command;

    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    strings_add_all(&words, (char *[]){"nvcc", "-optf", path, NULL});
    command_split_variable(" -DC=\"x y\"\t-I\"/f g\"", &words);
    command_parse(&command, words.at, "/");
    unlink(path);
    assert_string_equal(command.arguments.at[0].value, "A=600");
    assert_string_equal(command.arguments.at[1].value, "B=\"s\"");
    assert_string_equal(command.arguments.at[4].value, "C=\"x y\"");
    assert_int_equal(command.include_folders.count, 4);
    assert_string_equal(command.include_folders.at[0], "/a b");
    assert_string_equal(command.include_folders.at[1], "/c,d");
    assert_string_equal(command.include_folders.at[3], "/f g");
    command_fini(&command);
}

TEST(a_cmake_command_is_understood)
{
    struct command command;

    parse(&command,
          "ccache /opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -DX=a.cu -I../inc,/b -isystem=/s -Xcompiler "
          "-o "
          "--generate-code=arch=compute_90,code=[sm_90] -MD -MT x.o -MF x.o.d -x cu -c \"../my src/x.cpp\" -o x.o");
    assert_int_equal(command.compiler, COMPILER_NVCC);
    assert_int_equal(command.sources.count, 1);
    assert_string_equal(command.sources.at[0], "/no/my src/x.cpp");
    assert_int_equal(command.objects.count, 0);
    assert_string_equal(command.include_folders.at[0], "/no/inc");
    assert_string_equal(command.outputs.at[0], "/no/where/x.o");
    assert_string_equal(command.outputs.at[1], "/no/where/x.o.d");
    command_fini(&command);
}

TEST(outputs_are_known_without_being_named)
{
    assert_output("nvcc -c a.cu -o \"it's\\ a\".o", "/no/where/it's a.o");
    assert_output("nvcc -cubin src/a.cu", "/no/where/a.cubin");
    assert_output("nvcc -tilecubin -Xtileiras -O1 a.cu", "/no/where/a.tile.cubin");
    assert_output("nvcc --tile-only -fatbin a.cu", "/no/where/a.tile.fatbin");
    assert_output("nvcc --tilebc a.cu", "/no/where/a.tilebc");
    assert_output("nvcc -dc a.cu -odir obj", "/no/where/obj/a.o");
    assert_output("nvcc -cubin a.cu -odir obj -o z.cubin", "/no/where/z.cubin");
    assert_output("clang++ -S a.cpp", "none");
    assert_output("clang++ -c a.cu", "/no/where/a.o");
    assert_output("nvcc a.cu", "/no/where/a.out");
    assert_output("nvcc -dlink a.o", "/no/where/a_dlink.o");
    assert_output("ptxas -c a.ptx", "/no/where/elf.o");
    assert_output("nvcc --version", "none");
    assert_output("nvcc --dryrun -c a.cu -o a.o", "none");
    assert_output("nvcc -c a.cu -o a.cu", "none");
    assert_output("sort -o list list", "none");
}

TEST(every_word_of_any_command_belongs_to_one_argument)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *tail =
            mangle("-I a,b -o 'x y' -arch=sm_90 -Xptxas -v -D A -c a.cu b.o -MF d -optf none", " -='\"\\,@");
        AUTO_FREE char *line = xformat("nvcc %s", tail);
        struct command command;
        size_t next = 1;

        parse(&command, line);
        VEC_EACH (argument, &command.arguments) {
            assert_int_equal(argument->first, next);
            next += argument->count;
        }
        assert_int_equal(next, command.words.count);
        command_fini(&command);
    }
}

static const char messages[] =
    "a.cu(3): warning #177-D: variable \"error\" was declared but never referenced\n"
    "ptxas error   : Entry function '_Z1kPd' uses too much shared data (0x12140 bytes, 0xc000 max)\n";

TEST(a_clone_has_its_functions_name)
{
    assert_and_free(demangle("_Z2spPfi$1"), "sp(float*, int) [clone $1]");
    assert_and_free(demangle("plain$1"), "plain$1");
}

TEST(failures_are_read_from_messages)
{
    struct failure failure;

    diagnostics_find_failure(messages, &failure);
    assert_int_equal(failure.kind, FAILURE_SHARED_MEMORY);
    assert_string_equal(failure.function, "_Z1kPd");
    assert_string_equal(failure.tool, "ptxas");
    assert_int_equal(failure.size, 0x12140);
    assert_int_equal(failure.limit, 0xc000);
    diagnostics_fini(&failure);

    diagnostics_find_failure("my dir/a.cu(12): error: identifier \"x\" is undefined\n", &failure);
    assert_string_equal(failure.file, "my dir/a.cu");
    assert_int_equal(failure.line, 12);
    diagnostics_fini(&failure);

    diagnostics_find_failure(
        "./a.cu(0): Warning: Olimit was exceeded on function _Z1fv; will not perform function-scope optimization.\n"
        "\tTo still perform function-scope optimization, use -OPT:Olimit=0 (no limit) or -OPT:Olimit=45022\n",
        &failure);
    assert_int_equal(failure.kind, FAILURE_OLIMIT);
    assert_string_equal(failure.function, "_Z1fv");
    assert_int_equal(failure.size, 45022);
    diagnostics_fini(&failure);
}

TEST(a_failure_is_always_a_line_of_the_output)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *output = mangle(messages, "():;'\n0");
        struct failure failure;

        diagnostics_find_failure(output, &failure);
        assert_true(failure.kind == FAILURE_NONE ||
                    (strstr(output, failure.message) && !strchr(failure.message, '\n')));
        diagnostics_fini(&failure);
    }
}

static const char ptx[] =
    ".version 8.0\n.global .b8 t[2] = {1, 2};\n.func (.param .b32 r) helper(.param .b32 a);\n"
    ".visible .entry k(.param .u64 p) // {\n{\n.reg .pred %p;\n.loc 1 7 5, function_name $L, inlined_at 2 9 3\n"
    "$L1: @!%p rem.u64 %a, %b,\n %c; { mov.b64 {%x, %y}, %a; }\n}\n.file 1 \"a\\\\b.cu\"\n";

TEST(ptx_is_read_item_by_item)
{
    static const enum ptx_kind kinds[] = {
        PTX_LINE,        PTX_DECLARATION, PTX_DECLARATION, PTX_FUNCTION, PTX_DECLARATION,  PTX_LINE, PTX_LABEL,
        PTX_INSTRUCTION, PTX_BRACE,       PTX_INSTRUCTION, PTX_BRACE,    PTX_FUNCTION_END, PTX_LINE};
    struct ptx_reader reader = {.at = ptx};
    struct ptx_item items[COUNT(kinds)], extra;
    struct ptx_position position, inlined_at;
    double length;
    int number;

    for (size_t i = 0; i < COUNT(kinds); i++) {
        assert_true(ptx_next(&reader, &items[i]));
        assert_int_equal(items[i].kind, kinds[i]);
    }
    assert_false(ptx_next(&reader, &extra));
    assert_and_free(ptx_read_filled_array(&items[1], &length), "t");
    assert_true(length == 2 && !ptx_read_filled_array(&items[2], &length));
    assert_and_free(ptx_function_name(&items[3]), "k");
    assert_true(ptx_read_loc(&items[5], &position, &inlined_at) && position.line == 7 && inlined_at.line == 9);
    assert_true(items[7].line == 8 && ptx_cost(&items[7]) > 10 * ptx_cost(&items[9]));
    assert_and_free(ptx_read_file(&items[12], &number), "a\\b.cu");
}

TEST(items_of_any_ptx_are_in_order)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *text = mangle(ptx, "{};:./*\"\n@");
        struct ptx_reader reader = {.at = text};
        struct ptx_item item;

        for (const char *end = text; ptx_next(&reader, &item); end = item.text + item.length) {
            assert_true(item.text >= end && item.length > 0 && item.length <= strlen(item.text));
            assert_true(ptx_cost(&item) > 0);
        }
    }
}

static size_t kernels_in(const char *bytes, size_t length)
{
    image_list images = {0};
    kernel_list kernels = {0};
    struct error err;

    images_unpack(bytes, length, IMAGE_CUBIN | IMAGE_PTX, &images, &err);
    VEC_EACH (image, &images)
        cubin_read(image->bytes.data, image->bytes.length, KERNELS_ONLY, &kernels, &err);
    size_t count = kernels.count;
    cubin_free_kernels(&kernels);
    images_free(&images);
    return count;
}

static void damage_output_of(const char *command, size_t most_when_cut)
{
    static const char source[] =
        "__global__ void k(float *p, int n) { __shared__ float s[9]; s[n] = *p; *p = s[1]; }";
    AUTO_TEXT struct text whole = {0};
    struct error err;

    assert_int_equal(files_write("k.cu", source, strlen(source), &err), 0);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
    assert_int_equal(files_read("k.out", MIB, &whole, &err), 0);
    assert_int_equal(kernels_in(whole.data, whole.length), 1);
    for (int i = 0; i < 5000; i++) {
        size_t length = i % 4 ? whole.length : 1 + below(whole.length - 1);
        AUTO_FREE char *copy = memcpy(xrealloc(NULL, length), whole.data, length);

        for (size_t flips = i % 4 ? 1 + below(8) : 0; flips-- > 0;)
            copy[below(length)] = (char)below(256);
        assert_in_range(kernels_in(copy, length), 0, i % 4 ? 4 : most_when_cut);
    }
}

TEST(damaged_binaries_are_survived)
{
    damage_output_of("nvcc -arch=sm_90 -lib k.cu -o k.out", 1);
    damage_output_of("nvcc -arch=sm_90 -fatbin k.cu -o k.out", 0);
}

TEST(a_copy_of_any_source_differs_only_in_its_pinned_includes)
{
    static const char sample[] =
        "#include <far.h>\nT<far.h> x;\n # include \"near.h\"\n#define H <far.h>\n#include H\n";
    AUTO_FREE char *cwd = path_current();
    struct command command;
    struct error err;

    assert_int_equal(files_publish("other/far.h", "", 0, &err) + files_write("near.h", "", 0, &err), 0);
    command_parse(&command, (char *[]){"nvcc", "-Xcompiler=-Iother", "a.cu", NULL}, cwd);
    for (int i = 0; i < 2000; i++) {
        AUTO_FREE char *source = i ? mangle(sample, "#<>\"\n\\") : xstrdup(sample);
        AUTO_TEXT struct text copy = {0}, undone = {0};
        struct snapshot snapshot;

        assert_int_equal(files_write("a.cu", source, strlen(source), &err), 0);
        snapshot_take(&snapshot, &command);
        assert_in_range(snapshot.files.count, i ? 1 : 3, 3);
        snapshot_add_copy(&copy, snapshot.files.at, &snapshot.files.at->content, cwd, "@/");
        if (i == 0)
            assert_string_equal(copy.data, "#include \"@/other/far.h\"\nT<far.h> x;\n # include "
                                           "\"near.h\"\n#define H \"@/other/far.h\"\n#include H\n");
        text_add_replacing(&undone, text_string(&copy), "\"@/other/far.h\"",
                           snapshot.files.at->pinned.count ? snapshot.files.at->pinned.at->spelling : "");
        assert_string_equal(text_string(&undone), source);
        snapshot_fini(&snapshot);
    }
    command_fini(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_take_a_value_where_their_tools_help_says_so),
        cmocka_unit_test(nvccs_variables_surround_its_own_words),
        cmocka_unit_test(quotes_mean_what_they_mean_to_nvcc),
        cmocka_unit_test(a_cmake_command_is_understood),
        cmocka_unit_test(outputs_are_known_without_being_named),
        cmocka_unit_test(every_word_of_any_command_belongs_to_one_argument),
        cmocka_unit_test(a_clone_has_its_functions_name),
        cmocka_unit_test(failures_are_read_from_messages),
        cmocka_unit_test(a_failure_is_always_a_line_of_the_output),
        cmocka_unit_test(ptx_is_read_item_by_item),
        cmocka_unit_test(items_of_any_ptx_are_in_order),
        cmocka_unit_test(damaged_binaries_are_survived),
        cmocka_unit_test(a_copy_of_any_source_differs_only_in_its_pinned_includes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
