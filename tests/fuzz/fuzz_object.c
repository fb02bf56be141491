/* Fuzzes the judge's reading of objects and PTX. Whatever can be read is compared with a second reading of it. */
#include "compare/compare.h"
#include "compare/object.h"
#include "fuzz.h"

static void fuzz(const char *bytes, size_t length)
{
    struct pieces before = {0}, after = {0};
    struct differences differences = {0};
    AUTO_TEXT struct text output = {0};
    struct error err;

    text_add(&output, bytes, length);
    if (object_read(&before, &output, &err) == 0 && object_read(&after, &output, &err) == 0)
        compare_programs(&before, &after, &(line_move_list){0}, KERNELS_BY_NAME, &differences);
    differences_fini(&differences);
    pieces_fini(&before);
    pieces_fini(&after);
}
