/* Fatbins with the grouped entries of `nvcc --concat`, built here as CUDA 13.5 lays them out. */
#include "check.h"

#include "nvcc/images.h"

#include <errno.h>
#include <zstd.h>

enum { MEMBERS = 3, KIND_GROUP = 0x100, PACKED_ZSTD = 0x8000, ARCH_SPECIFIC = 0x100000 };

static void add_words(struct text *to, const uint32_t *words, size_t count)
{
    text_add(to, (const char *)words, count * sizeof(*words));
}

static void add_padded(struct text *to, size_t length)
{
    for (size_t i = 0; i < (length + 8) / 8 * 8; i++)
        text_add(to, i < length ? "n" : "", 1);
}

/* Its header may have a name, options, both or neither. */
static void add_member(struct text *headers, struct text *payloads, uint32_t kind, uint32_t arch)
{
    uint32_t name_bytes = (uint32_t)below(20), option_bytes = (uint32_t)below(20);
    uint32_t options_at = below(2) ? 64 + (name_bytes ? (name_bytes + 8) / 8 * 8 : 0) : 0;
    AUTO_FREE char *code = xformat("code for %u", arch);

    add_words(headers,
              (uint32_t[16]){kind, (uint32_t)payloads->length, (uint32_t)strlen(code), 0, 0, options_at, 0, arch,
                             name_bytes ? 64 : 0, name_bytes, arch == 90 ? ARCH_SPECIFIC : 0},
              16);
    if (name_bytes)
        add_padded(headers, name_bytes);
    if (options_at) {
        add_words(headers, (uint32_t[]){options_at + 8, option_bytes}, 2);
        add_padded(headers, option_bytes);
    }
    text_puts(payloads, code);
}

static void make_fatbin(struct text *fatbin, uint32_t last_kind)
{
    AUTO_TEXT struct text headers = {0}, payloads = {0};
    char packed[256];

    for (uint32_t i = 0; i < MEMBERS; i++)
        add_member(&headers, &payloads, i + 1 < MEMBERS ? IMAGE_CUBIN : last_kind, 80 + 10 * i);
    uint32_t packed_bytes = (uint32_t)ZSTD_compress(packed, sizeof(packed), payloads.data, payloads.length, 1);
    uint32_t header_bytes = 72 + (uint32_t)headers.length;
    add_words(fatbin, (uint32_t[]){0xba55ed50, 16 << 16 | 1, header_bytes + packed_bytes, 0}, 4);
    add_words(fatbin,
              (uint32_t[]){KIND_GROUP, header_bytes, packed_bytes, 0, packed_bytes, 64, 1, 0, 0, 0, PACKED_ZSTD, 0,
                           0, 0, (uint32_t)payloads.length, 0, MEMBERS, (uint32_t)headers.length},
              18);
    text_add(fatbin, headers.data, headers.length);
    text_add(fatbin, packed, packed_bytes);
}

TEST(a_group_gives_each_member_whatever_its_header_holds)
{
    for (int round = 0; round < 500; round++) {
        AUTO_TEXT struct text fatbin = {0};
        image_list images = {0};
        struct error err;

        make_fatbin(&fatbin, IMAGE_PTX);
        assert_int_equal(images_unpack(fatbin.data, fatbin.length, IMAGE_CUBIN | IMAGE_PTX, &images, &err), 0);
        assert_int_equal(images.count, MEMBERS);
        assert_true(images.at[1].arch == 90 && images.at[1].suffix == 'a' && images.at[2].kind == IMAGE_PTX);
        assert_string_equal(images.at[0].bytes.data, "code for 80");
        assert_string_equal(images.at[2].bytes.data, "code for 100");
        images_free(&images);
    }
}

TEST(an_unknown_kind_is_an_error_and_damage_is_survived)
{
    for (int round = 0; round < 5000; round++) {
        AUTO_TEXT struct text fatbin = {0};
        image_list images = {0};
        struct error err;

        make_fatbin(&fatbin, 0x4000);
        assert_int_equal(images_unpack(fatbin.data, fatbin.length, IMAGE_CUBIN, &images, &err), -ENOTSUP);
        assert_int_equal(images.count, MEMBERS - 1);
        AUTO_FREE char *copy = memcpy(xrealloc(NULL, fatbin.length), fatbin.data, fatbin.length);
        for (size_t flips = 1 + below(4); flips-- > 0;)
            copy[below(fatbin.length)] = (char)below(256);
        images_unpack(copy, fatbin.length, IMAGE_CUBIN, &images, &err);
        images_free(&images);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_gives_each_member_whatever_its_header_holds),
        cmocka_unit_test(an_unknown_kind_is_an_error_and_damage_is_survived),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
