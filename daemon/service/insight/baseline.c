#include "insight/baseline.h"

#include "base/checkout.h"
#include "base/files.h"
#include "base/path.h"
#include "base/secrets.h"
#include "base/units.h"
#include "protocol/job_record.h"
#include "store/lookup.h"
#include "store/projects.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };
/* As a JSON string, it must fit an errand's answer. */
#define MOST_BYTES (192 * MIB)
#define HEADER_KEY "ptxwatch_baseline"
#define HEADER_KEYS HEADER_KEY " total_code " BASELINE_BUDGET_KEYS
#define COMPILE_KEYS "file flags outcome cpu_s peak_mib"
#define KERNEL_KEYS "kernel arch registers spill_count code_bytes"
#define TEXT_KEYS "file flags outcome kernel arch"

static int compare_keys(const void *a, const void *b, const char *first, const char *second)
{
    const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
    int order = strcmp(json_get_string(left, first), json_get_string(right, first));

    return order ? order : strcmp(json_get_string(left, second), json_get_string(right, second));
}

static int compare_compiles(const void *a, const void *b)
{
    int order = compare_keys(a, b, "file", "flags");

    return order ? order : compare_keys(a, b, "output", "whole_flags");
}

static int compare_kernels(const void *a, const void *b)
{
    return compare_keys(a, b, "kernel", "arch");
}

static json_t *kernels_of(const json_t *job)
{
    json_t *kernels = json_array();

    JSON_EACH (found, json_object_get(job, "kernels")) {
        const char *arch = json_get_string(found, "arch");
        json_t *kernel = json_pack("{s:s,s:s}", "kernel", pairing_kernel_name(found), "arch", arch ? arch : "");

        json_copy_keys(kernel, found, "registers spill_count code_bytes template");
        json_object_set(kernel, "short_kernel", json_object_get(found, "short_name"));
        json_array_append_new(kernels, kernel);
    }
    json_sort(kernels, compare_kernels);
    return kernels;
}

static void mask_flags(json_t *compile)
{
    AUTO_FREE char *masked = secrets_mask_flags(json_get_string(compile, "flags"));

    json_object_set(compile, "whole_flags", json_object_get(compile, "flags"));
    json_set_string(compile, "flags", masked);
}

static json_t *compile_of(const json_t *job, const char *folder)
{
    const char *source = json_get_string(job, "source"), *below = path_below(folder, source);
    AUTO_TEXT struct text flags = {0};

    text_add_replacing(&flags, json_get_string(job, "flags"), equals(folder, "/") ? "\n" : folder, ".");
    json_t *compile = json_pack(
        "{s:s,s:s,s:O,s:s,s:o}", "file", below == source ? json_get_string(job, "file") : below, "flags",
        text_string(&flags), "job_id", json_object_get(job, "id"), "source", source, "kernels", kernels_of(job));
    json_copy_keys(compile, job, "snapshot output");
    mask_flags(compile);
    if (!equals(json_get_string(job, "outcome"), "ok")) {
        json_copy_keys(compile, job, "outcome");
    } else if (json_get_present(job, "retry_flags")) {
        json_set_string(compile, "outcome", BASELINE_RETRIED);
    } else if (!json_get_bool(job, "cached")) {
        json_object_set_new(compile, "cpu_s", json_real(round(10 * json_get_number(job, "cpu_s")) / 10));
        json_object_set_new(compile, "peak_mib",
                            json_integer((json_get_integer(job, "peak_bytes") + MIB / 2) / MIB));
    }
    return compile;
}

/* The caller frees it. */
static char *product_of(const json_t *job)
{
    return xformat("%s\n%s", json_get_string(job, "source"), json_get_string(job, "output"));
}

/* A new object with the id of the newest success for each source and output. */
static json_t *index_successes(const json_t *jobs)
{
    json_t *successes = json_object();

    JSON_EACH (job, jobs) {
        AUTO_FREE char *product = product_of(job);

        if (equals(json_get_string(job, "outcome"), "ok") &&
            json_get_integer(job, "id") > json_get_integer(successes, product))
            json_object_set(successes, product, json_object_get(job, "id"));
    }
    return successes;
}

/* An error that a later compile to the same output has put right, such as a mistyped flag. */
static bool is_mended(const json_t *job, const json_t *successes)
{
    AUTO_FREE char *product = product_of(job);

    return equals(json_get_string(job, "outcome"), "error") &&
           json_get_integer(successes, product) > json_get_integer(job, "id");
}

static bool is_repeat(const json_t *a, const json_t *b)
{
    return compare_keys(&a, &b, "source", "flags") == 0 &&
           json_equal(json_object_get(a, "output"), json_object_get(b, "output")) &&
           json_equal(json_object_get(a, "kernels"), json_object_get(b, "kernels"));
}

/* A secret that was replaced leaves two compiles that look the same, and the newer stands for both. */
static json_t *without_repeats(const json_t *sorted)
{
    json_t *kept = json_array();

    JSON_EACH (compile, sorted) {
        size_t last = json_array_size(kept) - 1;
        const json_t *before = json_array_get(kept, last);

        if (!before || !is_repeat(before, compile))
            json_array_append(kept, compile);
        else if (json_get_integer(compile, "job_id") > json_get_integer(before, "job_id"))
            json_array_set(kept, last, compile);
    }
    return kept;
}

double baseline_code_bytes(const json_t *compile)
{
    double bytes = 0;

    JSON_EACH (kernel, json_object_get(compile, "kernels"))
        bytes += json_get_number(kernel, "code_bytes");
    return bytes;
}

/* Compiles that differ only in a masked value go by that value where the baseline still shows it, then by their
 * order if all of them were built, and else by the size of their code. */
json_t *baseline_find(struct pairing_index *accepted, const struct pairing_index *current, const json_t *compile)
{
    json_t *nearest = pairing_find_compile(accepted, compile);
    const json_t *olds = pairing_same_compiles(accepted, nearest), *news = pairing_same_compiles(current, compile);

    if (json_array_size(olds) < 2)
        return nearest;
    JSON_EACH (old, olds)
        if (equals(json_get_string(old, "whole_flags"), json_get_string(compile, "whole_flags")))
            return old;
    JSON_EACH (new, json_array_size(news) == json_array_size(olds) ? news : NULL)
        if (new == compile)
            return json_array_get(olds, new_index);
    double bytes = baseline_code_bytes(compile);
    JSON_EACH (old, olds)
        if (fabs(baseline_code_bytes(old) - bytes) < fabs(baseline_code_bytes(nearest) - bytes))
            nearest = old;
    return nearest;
}

/* A source outside the folder goes by its name in the checkout. */
bool baseline_is_gone(const json_t *input, const json_t *compile)
{
    AUTO_FREE char *folder = json_get_bytes(input, "folder"), *file = json_get_bytes(compile, "file");
    AUTO_FREE char *path = path_absolute(folder, file), *inside = path_absolute(folder, "file");
    struct checkout checkout;

    if (files_is_regular(path))
        return false;
    checkout_find(&checkout, inside);
    AUTO_FREE char *in_checkout = checkout.root ? path_absolute(checkout.root, file) : NULL;
    checkout_fini(&checkout);
    return !in_checkout || !files_is_regular(in_checkout);
}

bool baseline_is_run_time(const json_t *compile)
{
    return equals(json_get_string(compile, "output"), JOB_OUTPUT_IN_MEMORY) ||
           starts_with(json_get_string(compile, "flags"), JOB_KERNEL_FLAG);
}

json_t *baseline_gather(struct store *store, const json_t *input, const struct pairing_index *accepted,
                        struct error *err)
{
    if (!starts_with(json_get_string(input, "folder"), "/")) {
        error_set(err, -EINVAL, "folder must be an absolute path");
        return NULL;
    }
    AUTO_FREE char *folder = path_absolute("/", json_get_string(input, "folder"));
    json_auto_t *values = json_pack("{s:s,s:O?}", "folder", folder, "since", json_object_get(input, "since"));
    json_auto_t *jobs = lookup_newest_under(store, values, err), *compiles = json_array();
    json_auto_t *successes = index_successes(jobs);
    JSON_EACH (job, jobs) {
        AUTO_FREE char *source = json_get_bytes(job, "source");
        struct compile_origin origin = projects_origin_of(job);
        bool is_there = equals(json_get_string(job, "output"), JOB_OUTPUT_IN_MEMORY) || files_is_regular(source);

        if (!origin.flags || !is_there || projects_is_incidental(&origin))
            continue;
        json_auto_t *compile = compile_of(job, folder);
        if (!is_mended(job, successes) || pairing_same_compiles(accepted, compile))
            json_array_append(compiles, compile);
    }
    if (jobs && !json_array_size(compiles))
        error_set(err, -ENOENT, "no compile under %s is in the history; build there through ptxwatch first",
                  folder);
    json_sort(compiles, compare_compiles);
    return json_array_size(compiles) ? without_repeats(compiles) : NULL;
}

static int check_line(json_t *line, const char *keys, const char *needed, const char *also_needed,
                      struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach (line, key, value) {
        if (!among(key, keys))
            return error_set(err, -EINVAL, "unknown key '%s'; such a line has %s", key, keys);
        if (among(key, TEXT_KEYS)
                ? !json_is_string(value)
                : !json_is_null(value) &&
                      (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1e15))
            return error_set(err, -EINVAL, "%s must be %s", key,
                             among(key, TEXT_KEYS) ? "a string" : "a number, 0 or more");
    }
    return json_object_get(line, needed) && json_object_get(line, also_needed)
               ? 0
               : error_set(err, -EINVAL, "the line needs %s and %s", needed, also_needed);
}

static int check_header(const json_t *header, struct error *err)
{
    int64_t format = json_get_integer(header, HEADER_KEY);
    const char *key;
    json_t *value;

    if (format > FORMAT)
        return error_set(err, -EPROTO, "format %lld is from a newer release; upgrade ptxwatch", (long long)format);
    if (format < 1)
        return error_set(err, -EINVAL, "a baseline begins with {\"" HEADER_KEY "\": 1}");
    json_object_foreach ((json_t *)header, key, value) {
        if (starts_with(key, "max_") && !among(key, BASELINE_BUDGET_KEYS))
            return error_set(err, -EINVAL, "unknown key '%s'; a budget has " BASELINE_BUDGET_KEYS, key);
        if (among(key, BASELINE_BUDGET_KEYS) && !(json_number_value(value) > 0 && json_number_value(value) <= 1e15))
            return error_set(err, -EINVAL, "%s must be a number above zero", key);
        if (equals(key, "total_code") && !json_is_boolean(value))
            return error_set(err, -EINVAL, "total_code must be true or false");
    }
    return 0;
}

static int read_line(const char *bytes, size_t length, struct baseline *baseline, struct error *err)
{
    json_error_t problem;
    json_auto_t *line = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, &problem);

    if (starts_with(bytes, "<<<<<<<"))
        return error_set(err, -EINVAL, "a merge conflict is unresolved");
    if (!json_is_object(line))
        return error_set(err, -EINVAL, "expected one JSON object%s%s", line ? "" : ": ", line ? "" : problem.text);
    if (!baseline->header) {
        baseline->header = json_incref(line);
        return check_header(line, err);
    }
    if (json_object_get(line, "file")) {
        if (check_line(line, COMPILE_KEYS, "file", "flags", err) < 0)
            return err->code;
        mask_flags(line);
        json_object_set_new(line, "kernels", json_array());
        return json_array_append(baseline->compiles, line);
    }
    if (check_line(line, KERNEL_KEYS, "kernel", "arch", err) < 0)
        return err->code;
    if (json_array_append(
            json_object_get(json_array_get(baseline->compiles, json_array_size(baseline->compiles) - 1), "kernels"),
            line) < 0)
        return error_set(err, -EINVAL, "a kernel's line must follow its file's");
    return 0;
}

static int parse(struct baseline *baseline, const char *text, const char *name, struct error *err)
{
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (int number = 1; *text; number++) {
        text += strspn(text, " \t\r");
        size_t length = strcspn(text, "\n");

        if (length && *text != '#' && read_line(text, length, baseline, err) < 0) {
            struct error cause = *err;

            return error_set(err, -EINVAL, "%s:%d: %s%s", name, number, cause.message,
                             cause.code == -EPROTO ? ""
                                                   : "; mend it, or write the file again with `ptxwatch baseline`");
        }
        text += length + (text[length] != '\0');
    }
    return baseline->header
               ? 0
               : error_set(err, -EINVAL, "%s:1: the file is empty; write it with `ptxwatch baseline`", name);
}

/* A baseline may be far larger than a request. */
static int read_file(struct baseline *baseline, const char *path, const char *name, struct error *err)
{
    AUTO_TEXT struct text content = {0};

    /* Room for comments, and for the line ends of a checkout on Windows. */
    if (files_read(path, 2 * MOST_BYTES, &content, err) < 0)
        return err->code != -ENOENT
                   ? err->code
                   : error_set(err, -ENOENT, "there is no %s; write it with `ptxwatch baseline -o FILE`", name);
    if (strlen(text_string(&content)) != content.length)
        return error_set(err, -EINVAL,
                         "%s:1: it holds NUL bytes; save it as UTF-8, or write it again with `ptxwatch baseline`",
                         name);
    json_auto_t *text = json_of_bytes(text_string(&content), content.length);
    text_fini(&content);
    return parse(baseline, json_string_value(text), name, err);
}

int baseline_load(struct baseline *baseline, const json_t *input, const char *text_key, struct error *err)
{
    const char *text = json_get_string(input, text_key);
    const char *name = json_get_string(input, "name") ? json_get_string(input, "name") : "baseline";
    AUTO_FREE char *path = json_get_bytes(input, "file");

    *baseline = (struct baseline){.compiles = json_array()};
    int rc = path ? read_file(baseline, path, name, err) : parse(baseline, text ? text : "", name, err);
    if (rc < 0)
        json_array_clear(baseline->compiles);
    return rc;
}

void baseline_fini(struct baseline *baseline)
{
    json_decref(baseline->header);
    json_decref(baseline->compiles);
}

/* Time and memory differ from run to run, which would make every line of every new baseline a change. */
static void keep_steady(json_t *compile, const json_t *previous, const char *key, double factor, double slack)
{
    double now = json_get_number(compile, key), before = json_get_number(previous, key);

    if (json_get_present(previous, key) && !json_object_get(compile, "outcome") &&
        (!json_object_get(compile, key) || fmax(now, before) <= factor * fmin(now, before) + slack))
        json_copy_keys(compile, previous, key);
}

static void add_line(struct text *text, const char *indent, const json_t *object, const char *keys)
{
    json_auto_t *line = json_object();

    json_copy_keys(line, object, keys);
    AUTO_FREE char *json = json_dumps(line, JSON_NUMBER_STYLE | JSON_ENSURE_ASCII);
    text_printf(text, "%s%s\n", indent, json);
}

/* The format is still 1, since its first release reads past a header's other keys. */
json_t *baseline_header_after(const json_t *previous, const json_t *input)
{
    json_t *header = json_pack("{s:i,s:b}", HEADER_KEY, FORMAT, "total_code", true), *value;
    const char *key;

    if (check_header(previous, &(struct error){0}) == 0)
        json_copy_keys(header, previous, HEADER_KEYS);
    json_object_foreach ((json_t *)input, key, value)
        if (among(key, BASELINE_BUDGET_KEYS) && !json_is_null(value))
            json_object_set(header, key, value);
    return header;
}

json_t *baseline_write(struct store *store, const json_t *input, struct error *err)
{
    AUTO_BASELINE struct baseline previous;

    baseline_load(&previous, input, "previous", err); /* Writing it again is the cure for one that is damaged. */
    json_auto_t *header = baseline_header_after(previous.header, input);
    AUTO_PAIRING_INDEX struct pairing_index *accepted = pairing_index_new(previous.compiles);
    json_auto_t *compiles = baseline_gather(store, input, accepted, err);
    AUTO_PAIRING_INDEX struct pairing_index *current = pairing_index_new(compiles);
    AUTO_TEXT struct text text = {0};
    json_int_t kernels = 0;

    if (!compiles)
        return NULL;
    add_line(&text, "", header, HEADER_KEYS);
    JSON_EACH (compile, compiles) {
        const json_t *before = baseline_find(accepted, current, compile);

        keep_steady(compile, before, "cpu_s", 1.5, 0.5);
        keep_steady(compile, before, "peak_mib", 1.05, 4);
        add_line(&text, "", compile, COMPILE_KEYS);
        JSON_EACH (kernel, json_object_get(compile, "kernels")) {
            add_line(&text, "  ", kernel, KERNEL_KEYS);
            kernels++;
        }
    }
    if (text.length > MOST_BYTES) {
        error_set(err, -EFBIG, "the baseline would have %s, and may have %s; write one in each subfolder",
                  units_size((int64_t)text.length).text, units_size(MOST_BYTES).text);
        return NULL;
    }
    json_t *dropped = json_array();
    JSON_EACH (compile, previous.compiles)
        if (!pairing_has_file(current, compile) && !baseline_is_gone(input, compile))
            json_array_append(dropped, json_object_get(compile, "file"));
    return json_pack("{s:s,s:I,s:I,s:o}", "text", text.data, "compiles", (json_int_t)json_array_size(compiles),
                     "kernels", kernels, "dropped", dropped);
}
