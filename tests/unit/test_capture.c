#include "base/files.h"
#include "check.h"
#include "device/regions.h"

#include <sys/mman.h>
#include <unistd.h>

#define FIRST UINT64_C(0x7f0000001000)
#define SECOND (FIRST + 64)

static struct error err;

/* A file with one launch of solve(float*, View) on two adjoining buffers, whose index `edit` may change. */
static void write_sample(struct text *file, char *(*edit)(const char *index))
{
    static const char bytes[64] = "not zeros";
    int fd = memfd_create("sample", 0);
    AUTO_FREE char *path = xformat("/proc/self/fd/%d", fd);
    struct chunk_writer writer;

    assert_int_equal(chunks_begin(&writer, fd, &err), 0);
    json_auto_t *data = chunks_put(&writer, bytes, sizeof(bytes), &err);
    json_auto_t *buffers = json_array();
    for (uint64_t address = FIRST; address <= SECOND; address += sizeof(bytes))
        json_array_append_new(buffers, json_pack("{s:s,s:I,s:O,s:O}", "place", "device", "address",
                                                 (json_int_t)address, "before", data, "after", data));
    json_auto_t *index =
        json_pack("{s:[{s:s,s:[i,i,i],s:[i,i,i],s:O,s:[s,s],s:O}],s:O}", "launches", "symbol", "_Z5solvePf4View",
                  "grid", 2, 1, 1, "block", 32, 1, 1, "code", data, "parameters", "00100000007f0000",
                  "070000000000000040100000007f0000", "buffers", buffers, "chunks", writer.table);
    AUTO_FREE char *text = json_dumps(index, JSON_COMPACT);
    AUTO_FREE char *edited = edit ? edit(text) : xstrdup(text);
    json_auto_t *read_back = json_loads(edited, 0, NULL);
    assert_int_equal(chunks_finish(&writer, json_is_object(read_back) ? read_back : index, &err), 0);
    assert_int_equal(files_read(path, INT64_MAX, file, &err), 0);
    chunks_writer_fini(&writer);
    close(fd);
}

static int read_sample(const char *bytes, size_t length)
{
    struct captured captured;
    int rc = captured_read(&captured, bytes, length, &err);

    VEC_EACH (launch, &captured.launches) {
        VEC_EACH (buffer, &launch->buffers) {
            AUTO_TEXT struct text content = {0};

            if (chunks_get_all(&captured.reader, buffer->after, &content, &err) == 0)
                assert_int_equal(content.length, buffer->bytes);
        }
    }
    captured_fini(&captured);
    return rc;
}

TEST(every_cut_and_every_changed_byte_is_refused)
{
    AUTO_TEXT struct text file = {0};

    write_sample(&file, NULL);
    assert_int_equal(read_sample(file.data, file.length), 0);
    for (size_t at = 0; at < file.length; at++) {
        char flipped = (char)(1 << below(8));

        assert_true(read_sample(file.data, at) < 0);
        file.data[at] = (char)(file.data[at] ^ flipped);
        assert_true(read_sample(file.data, file.length) < 0);
        file.data[at] = (char)(file.data[at] ^ flipped);
    }
}

static char *mangle_index(const char *index)
{
    return mangle(index, "0123456789-");
}

TEST(any_index_is_read_or_refused)
{
    int refused = 0;

    for (int round = 0; round < 1000; round++) {
        AUTO_TEXT struct text file = {0};

        write_sample(&file, mangle_index);
        refused += read_sample(file.data, file.length) < 0;
    }
    assert_in_range(refused, 50, 950);
}

static char *add_need(const char *index)
{
    struct text edited = {0};

    text_add_replacing(&edited, index, "\"grid\"", "\"needs\":[\"surfaces\"],\"grid\"");
    return text_take(&edited);
}

TEST(a_launch_that_needs_a_later_reader_is_refused)
{
    AUTO_TEXT struct text file = {0};

    write_sample(&file, add_need);
    assert_true(read_sample(file.data, file.length) < 0);
    assert_string_equal(err.message, "replaying it needs a newer ptxwatch, for 'surfaces'");
}

TEST(only_words_in_a_buffer_or_at_its_end_move)
{
    struct span spans[] = {{0x1000, 64, 0x9000}, {0x1040, 64, 0x9040}, {0x8000, 8, 0x20000}};
    uint64_t words[] = {0xfff, 0x1000, 0x1007, 0x1040, 0x1080, 0x1081, 0x8008, 0};
    const uint64_t moved[] = {0xfff, 0x9000, 0x9007, 0x9040, 0x9080, 0x1081, 0x20008, 0};

    assert_int_equal(relocation_apply(&(span_map){spans, COUNT(spans), 0}, (char *)words, sizeof(words)), 5);
    assert_memory_equal(words, moved, sizeof(words));
}

TEST(placed_buffers_keep_their_alignment_and_their_neighbours)
{
    struct span previous = {0};
    uint64_t used = 0;

    for (int i = 0; i < 2000; i++) {
        uint64_t gap = below(2) ? 0 : below(50000);
        struct span span = {previous.from + previous.bytes + gap, 1 + below(9000), 0};

        span.to = relocation_place(i ? &previous : NULL, &span, &used);
        assert_int_equal(span.to % RELOCATION_ALIGNMENT, span.from % RELOCATION_ALIGNMENT);
        if (i && gap <= RELOCATION_GUARD_BYTES)
            assert_int_equal(span.to - previous.to, span.from - previous.from);
        else
            assert_in_range(span.to - previous.to - previous.bytes, RELOCATION_GUARD_BYTES,
                            RELOCATION_GUARD_BYTES + RELOCATION_ALIGNMENT - 1);
        previous = span;
    }
}

TEST(moved_pointers_are_no_difference_and_other_pointers_are)
{
    struct span span = {FIRST, 64, 0x7e1100005000};
    const uint64_t before[] = {FIRST, 0, FIRST, 0},
                   expected[] = {FIRST, FIRST + 8, FIRST >> 32 << 32 | 5, FIRST + 8};
    uint64_t actual[] = {span.to, span.to + 8, span.to >> 32 << 32 | 5, span.to + 16};

    relocation_undo(&(span_map){&span, 1, 0}, (const char *)before, (const char *)expected, (char *)actual,
                    sizeof(actual));
    assert_memory_equal(actual, expected, 3 * sizeof(*actual));
    assert_int_equal(actual[3], span.to + 16);
}

/* The status when the launch wrote `expected` at `address`, and a replay `actual`. A pointer in memory may lead to
 * `inner`. */
static char *judge(uint64_t address, const void *expected, const void *actual, uint64_t inner)
{
    struct span spans[] = {{FIRST, 64, 0}, {SECOND, 64, 0}};
    span_map map = {spans, COUNT(spans), 0};
    AUTO_TEXT struct text file = {0};
    struct captured captured;
    struct regions regions;

    write_sample(&file, NULL);
    assert_int_equal(captured_read(&captured, file.data, file.length, &err), 0);
    regions_init(&regions, captured.launches.at, &map, &(struct launch){.rtol = 1e-4});
    regions_note_pointer(&regions, inner);
    regions_compare(&regions, address, (char[8]){0}, expected, actual, 8);
    json_auto_t *verdict = regions_verdict(&regions);
    regions_fini(&regions);
    captured_fini(&captured);
    return json_get_bytes(verdict, "status");
}

TEST(a_difference_is_never_equal_by_a_guess)
{
    const float floats[] = {15, 3}, rounded[] = {15.0001f, 3}, other[] = {18, 3};

    assert_and_free(judge(FIRST + 16, floats, rounded, 0), "verified");
    assert_and_free(judge(FIRST + 16, floats, other, 0), "wrong");
    assert_and_free(judge(FIRST + 16, (float[]){-1e38f, 3}, (float[]){-1e38f, 6}, 0), "wrong");
    assert_and_free(judge(FIRST + 16, floats, rounded, FIRST + 8), "unverified");
    assert_and_free(judge(SECOND, floats, floats, 0), "verified");
    assert_and_free(judge(SECOND, floats, rounded, 0), "unverified");
    assert_and_free(judge(SECOND, floats, other, 0), "wrong");
    assert_and_free(judge(SECOND, (int[]){100000, 7}, (int[]){100001, 7}, 0), "wrong");
    assert_and_free(judge(SECOND, &(uint64_t){FIRST}, &(uint64_t){FIRST + 1}, 0), "wrong");
    assert_and_free(judge(FIRST, (int[]){-1, -1}, (int[]){-1, -1}, 0), "unverified"); /* NaNs */
    assert_and_free(judge(FIRST, (int[]){0, 0}, (int[]){0, 0}, 0), "unverified");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_and_every_changed_byte_is_refused),
        cmocka_unit_test(any_index_is_read_or_refused),
        cmocka_unit_test(a_launch_that_needs_a_later_reader_is_refused),
        cmocka_unit_test(only_words_in_a_buffer_or_at_its_end_move),
        cmocka_unit_test(placed_buffers_keep_their_alignment_and_their_neighbours),
        cmocka_unit_test(moved_pointers_are_no_difference_and_other_pointers_are),
        cmocka_unit_test(a_difference_is_never_equal_by_a_guess),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
