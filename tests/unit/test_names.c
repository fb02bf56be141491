#include "check.h"

#include "nvcc/demangle.h"

#define CUB "cub::CUB_300001_SM_900::"
#define THRUST "thrust::THRUST_300001_SM_900_NS::"
#define ONESWEEP(order, key) \
    "void " CUB "detail::radix_sort::DeviceRadixSortOnesweepKernel<" CUB "detail::radix::policy_hub<" key \
    ", int, unsigned int>::Policy1000, (" CUB "SortOrder)" order ", " key ", int, unsigned int, " CUB \
    "detail::identity_decomposer_t>(int*, " key "*, " CUB "detail::identity_decomposer_t)"
#define FOR_EACH(type) \
    "void " CUB "detail::for_each::static_kernel<" CUB \
    "detail::for_each::policy_hub_t::policy_500_t, long, " THRUST \
    "cuda_cub::__transform::unary_transform_f<" THRUST "zip_iterator<cuda::std::__4::tuple<" THRUST \
    "detail::normal_iterator<" THRUST "device_ptr<" type "> >, int*> >, int> >(long)"
#define LONG "a_type_whose_name_takes_up_a_good_part_of_the_line"

static json_t *shortened(const char *const *names)
{
    json_t *kernels = json_array();

    for (; *names; names++)
        json_array_append_new(kernels, json_pack("{s:s}", "name", *names));
    demangle_shorten_all(kernels, "name");
    return kernels;
}

/* Takes each name, followed by its short one. */
static void assert_shortened(const char *const *pairs)
{
    AUTO_STRINGS struct strings names = {0};

    for (const char *const *pair = pairs; *pair; pair += 2)
        strings_add(&names, *pair);
    json_auto_t *kernels = shortened((const char *const *)names.at);
    for (size_t i = 0; pairs[2 * i]; i++) {
        assert_string_equal(json_get_string(json_array_get(kernels, i), "name"), pairs[2 * i]);
        assert_string_equal(json_get_string(json_array_get(kernels, i), "short_name"), pairs[2 * i + 1]);
    }
}
#define ASSERT_SHORTENED(...) assert_shortened((const char *const[]){__VA_ARGS__, NULL})

TEST(a_name_that_fits_stays_whole)
{
    ASSERT_SHORTENED("solve(float*)", "solve(float*)", "void k<4, true>(int)", "k<4, true>(int)",
                     "void k<8, true>(int)", "k<8, true>(int)", "plain", "plain", "plain", "plain");
}

TEST(arguments_are_folded_to_those_that_differ)
{
    ASSERT_SHORTENED(ONESWEEP("0", "float"), "cub::DeviceRadixSortOnesweepKernel<..., (cub::SortOrder)0, ...>",
                     ONESWEEP("1", "float"), "cub::DeviceRadixSortOnesweepKernel<..., (cub::SortOrder)1, ...>");
    ASSERT_SHORTENED(ONESWEEP("0", "unsigned long long"),
                     "cub::DeviceRadixSortOnesweepKernel<..., unsigned long long, ...>", ONESWEEP("0", "double"),
                     "cub::DeviceRadixSortOnesweepKernel<..., double, ...>");
    ASSERT_SHORTENED(FOR_EACH("float"), "cub::for_each::static_kernel<..., ...float>", FOR_EACH("char"),
                     "cub::for_each::static_kernel<..., ...char>");
}

TEST(overloads_keep_the_parameters_that_differ)
{
    ASSERT_SHORTENED("k(" LONG ", " LONG ", int)", "k(..., int)", "k(" LONG ", " LONG ", float)", "k(..., float)");
}

TEST(a_template_is_named_without_versions_or_arguments)
{
    assert_and_free(demangle_template(ONESWEEP("0", "float")), "cub::DeviceRadixSortOnesweepKernel");
    assert_and_free(demangle_template("void (anonymous namespace)::k<main::{lambda(int)#1}>(int)"), "k");
    assert_and_free(demangle_template("ns::solve(float*)"), "ns::solve");
}

TEST(any_names_get_short_ones_that_differ_as_they_do)
{
    static const char *const samples[] = {ONESWEEP("0", "float"), FOR_EACH("main::{lambda(int)#1}"),
                                          LONG LONG "<operator<, operator->, (1>2)>()"};

    for (int round = 0; round < 400; round++) {
        AUTO_STRINGS struct strings names = {0};

        for (int i = 0; i < 6; i++)
            strings_add_owned(&names, mangle(samples[(round + i / 5) % 3], "<>(), :x\1"));
        json_auto_t *kernels = shortened((const char *const *)names.at);
        JSON_EACH (kernel, kernels) {
            AUTO_FREE char *alone = demangle_short(names.at[kernel_index]);

            assert_in_range(strlen(alone), 0, DEMANGLE_SHORT_BYTES);
            assert_in_range(strlen(json_get_string(kernel, "short_name")), 0, DEMANGLE_SHORT_BYTES);
            JSON_EACH (other, kernels)
                assert_int_equal(
                    equals(json_get_string(kernel, "short_name"), json_get_string(other, "short_name")),
                    equals(names.at[kernel_index], names.at[other_index]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_that_fits_stays_whole),
        cmocka_unit_test(arguments_are_folded_to_those_that_differ),
        cmocka_unit_test(overloads_keep_the_parameters_that_differ),
        cmocka_unit_test(a_template_is_named_without_versions_or_arguments),
        cmocka_unit_test(any_names_get_short_ones_that_differ_as_they_do),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
