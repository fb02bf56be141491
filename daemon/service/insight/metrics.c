#include "insight/metrics.h"

#include "store/summaries.h"

enum { MOST_FILES = 100 }; /* Each is a series of its own, which Prometheus pays for. */

struct family {
    const char *name, *key, *help;
};

static const struct family counters[] = {
    {"jobs_total", "jobs", "Jobs that have ended."},
    {"wall_seconds_total", "wall_s", "Time that jobs ran."},
    {"cpu_seconds_total", "cpu_s", "CPU time of jobs."},
    {"queued_seconds_total", "queued_s", "Time that jobs waited for a slot or for memory."},
    {0},
};

static const struct family gauges[] = {
    {"file_cpu_seconds", "cpu_s", "CPU time of a file's newest compile."},
    {"file_peak_bytes", "peak_bytes", "Memory of a file's newest compile."},
    {"file_registers", "registers", "Most registers of any kernel in a file."},
    {"file_spills", "spill_count", "Spill instructions in a file's kernels."},
    {"file_code_bytes", "code_bytes", "Machine code of a file's kernels."},
    {0},
};

static void add_label(struct text *text, const json_t *row, const char *key)
{
    text_printf(text, "%s=\"", key);
    for (const char *c = json_get_string(row, key); c && *c; c++) {
        text_puts(text, *c == '"' || *c == '\\' || *c == '\n' ? "\\" : "");
        text_add(text, *c == '\n' ? "n" : c, 1);
    }
    text_puts(text, "\"");
}

/* Of rows with the same labels, such as one file with two sets of flags, the first stands. */
static void add_families(struct text *text, const struct family *families, const char *type, const json_t *rows,
                         const char *label)
{
    for (const struct family *family = families; family->name; family++) {
        json_auto_t *seen = json_object();

        text_printf(text, "# HELP ptxwatch_%s %s\n# TYPE ptxwatch_%s %s\n", family->name, family->help,
                    family->name, type);
        JSON_EACH (row, rows) {
            AUTO_TEXT struct text labels = {0};

            add_label(&labels, row, "host");
            text_puts(&labels, ",");
            add_label(&labels, row, label);
            if (json_get_present(row, family->key) && !json_object_get(seen, labels.data))
                text_printf(text, "ptxwatch_%s{%s} %.12g\n", family->name, labels.data,
                            json_get_number(row, family->key));
            json_object_set_new(seen, labels.data, json_true());
        }
    }
}

json_t *metrics_text(struct store *store, const json_t *input, struct error *err)
{
    json_auto_t *limit = json_pack("{s:i}", "limit", MOST_FILES), *totals = summaries_totals(store, input, err);
    json_auto_t *files = totals ? summaries_costliest_files(store, limit, err) : NULL;
    AUTO_TEXT struct text text = {0};

    add_families(&text, counters, "counter", totals, "outcome");
    add_families(&text, gauges, "gauge", files, "file");
    return files ? json_pack("{s:s}", "text", text.data) : NULL;
}
