#include "check.h"
#include "device/signature.h"

#include <math.h>

static struct error err;

static int parse(struct launch *launch, const char *spec)
{
    json_auto_t *json = json_pack("{s:[o]}", "args", json_of_string(spec));

    return launch_parse(launch, json, &err);
}

static uint16_t bits_of(const char *type, const char *number)
{
    uint16_t bits;

    assert_int_equal(values_parse(values_type_named(type, strlen(type)), number, &bits, &err), 0);
    return bits;
}

TEST(short_floats_round_to_even)
{
    const struct number_type *half = values_type_named("f16", 3);

    assert_int_equal(bits_of("f16", "1"), 0x3c00);
    assert_int_equal(bits_of("f16", "-0.1"), 0xae66);
    assert_int_equal(bits_of("f16", "2049"), 0x6800);
    assert_int_equal(bits_of("f16", "6e-8"), 0x0001);
    assert_int_equal(bits_of("bf16", "3.14159"), 0x4049);
    for (uint16_t bits = 0; bits <= 0x7c00; bits++) {
        AUTO_FREE char *number = xformat("%a", values_get(half, &bits, 0));

        assert_int_equal(bits_of("f16", number), bits);
    }
}

TEST(a_struct_is_laid_out_as_the_compiler_does)
{
    struct launch launch;

    assert_int_equal(parse(&launch, "struct=i8=-1,f32:4=iota,i16=2"), 0);
    assert_int_equal(launch.parameters.at[0].bytes.length, 24);
    assert_int_equal(launch.parameters.at[0].bytes.data[16], 2);
    assert_int_equal(launch.buffers.at[0].offset, 8);
    assert_true(((float *)launch.buffers.at[0].input)[3] == 3);
    launch_fini(&launch);
}

TEST(random_fills_repeat_and_stay_in_range)
{
    struct launch first, second;
    double sum = 0;

    assert_int_equal(parse(&first, "i16:1000=random:-5:5") | parse(&second, "i16:1000=random:-5:5"), 0);
    assert_memory_equal(first.buffers.at->input, second.buffers.at->input, 2000);
    for (size_t i = 0; i < 1000; i++) {
        double value = values_get(first.buffers.at->type, first.buffers.at->input, i);

        assert_true(value >= -5 && value < 5);
        sum += value;
    }
    assert_true(fabs(sum / 1000 + 0.5) < 0.3);
    launch_fini(&first);
    launch_fini(&second);
}

TEST(any_spec_is_laid_out_or_refused_with_a_reason)
{
    for (int i = 0; i < 3000; i++) {
        AUTO_FREE char *spec = mangle("struct=u8=7,tex:f32:4=random:0:1,f16::3=iota,i64:2=-1", ":=,-.e");
        struct launch launch;

        if (parse(&launch, spec) < 0)
            assert_true(starts_with(err.message, "--arg "));
        VEC_EACH (buffer, &launch.buffers)
            assert_true(buffer->offset + 8 <= launch.parameters.at[buffer->parameter].bytes.length);
        launch_fini(&launch);
    }
}

TEST(kernels_go_by_many_names_and_arguments_follow_their_types)
{
    char symbol[] =
        "_ZN2ns4stepILi4EEEvPKdPi5Stateif"; /* void ns::step<4>(double const*, int*, State, int, float) */
    uint32_t sizes[] = {8, 8, 20, 4, 4};
    struct kernel kernel = {.symbol = symbol, .parameter_bytes = {sizes, COUNT(sizes)}};
    json_auto_t *derived = signature_derive_arguments(&kernel, &(struct launch){.grid = {2}, .block = {64}});

    assert_true(signature_matches(symbol, "step") && signature_matches(symbol, "ns::step<4>") &&
                signature_matches(symbol, "step<4>"));
    assert_false(signature_matches(symbol, "step<5>") || signature_matches(symbol, "ste"));
    assert_and_free(
        json_line(derived),
        "[\"f64:1048576=random:0.1:1\",\"i32:1048576=random:0:16\",\"bytes=zero\",\"i32=128\",\"f32=0.5\"]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_floats_round_to_even),
        cmocka_unit_test(a_struct_is_laid_out_as_the_compiler_does),
        cmocka_unit_test(random_fills_repeat_and_stay_in_range),
        cmocka_unit_test(any_spec_is_laid_out_or_refused_with_a_reason),
        cmocka_unit_test(kernels_go_by_many_names_and_arguments_follow_their_types),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
