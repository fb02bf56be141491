/* The figures are those of CUDA 13.5 for a source like this one. */
#include "check.h"
#include "profile/profile.h"
#include "profile/tile_code.h"
#include "source/program.h"

static const char source[] = "#define TILE_KERNEL __tile_global__\n"
                             "__global__ void plain(float *y) { y[threadIdx.x] *= 2; }\n"
                             "TILE_KERNEL void mix(float *a) { ct::store(a + i, ct::exp(ct::load(a + i))); }\n";
static const char ptx[] = ".visible .entry _Z5plainPf()\n{\n.loc 1 2 35\nadd.f32 %r3, %r2, %r2;\nret;\n}\n"
                          ".file 1 \"/src/a.cu\"\n";

/* The tile kernel's share of the code, after a compile with this record. */
static double share_of_mix(const char *record, const char *focus)
{
    struct snapshot_file file = {.path = xstrdup("/src/a.cu")};
    json_auto_t *json = json_loads(record, 0, NULL);
    struct snapshot snapshot = {0};
    struct program program = {0};
    struct code_map map = {0};
    struct measurement compile;

    text_puts(&file.content, source);
    VEC_PUSH(&snapshot.files, file);
    program_init(&program, &snapshot);
    program_parse(&program, NULL);
    measurement_read(&compile, json);
    code_map_read(&map, &program, ptx, NULL);
    tile_code_add(&map, &program, &compile, "sm_100");
    code_map_focus(&map, focus);
    double total = code_map_weigh(&map, &program);
    double share = program_find_kernel(&program, "_Z3mixPf")->weight / total;

    code_map_fini(&map);
    measurement_fini(&compile);
    program_fini(&program);
    snapshot_fini(&snapshot);
    return share;
}

TEST(a_tile_kernel_weighs_as_much_as_its_machine_code)
{
    const char *record = "{\"outcome\": \"ok\", \"kernels\": ["
                         "{\"symbol\": \"_Z3mixPf\", \"arch\": \"sm_100a\", \"code_bytes\": 234496},"
                         "{\"symbol\": \"_Z5plainPf\", \"arch\": \"sm_100\", \"code_bytes\": 384}]}";

    assert_float_equal(share_of_mix(record, NULL), 1, 0.001);
    assert_float_equal(share_of_mix(record, "_Z5plainPf"), 0, 0.001);
    assert_float_equal(share_of_mix("{\"outcome\": \"ok\"}", NULL), 0, 0.001);
}

TEST(a_compile_that_was_stopped_in_tileiras_is_put_on_the_tile_kernels)
{
    const char *inside =
        "{\"outcome\": \"cpu_limit\", \"stages\": [{\"tool\": \"tileiras\"}, {\"tool\": \"ptxas\"}]}";
    const char *before = "{\"outcome\": \"cpu_limit\", \"stages\": [{\"tool\": \"cicc\"}]}";

    assert_float_equal(share_of_mix(inside, NULL), 1, 0.001);
    assert_float_equal(share_of_mix(before, NULL), 0, 0.001);
    assert_int_equal(profile_phase_of(&(struct measurement){0}, &(struct stage_cost){.tool = "tileiras"}),
                     PHASE_PTXAS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_kernel_weighs_as_much_as_its_machine_code),
        cmocka_unit_test(a_compile_that_was_stopped_in_tileiras_is_put_on_the_tile_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
