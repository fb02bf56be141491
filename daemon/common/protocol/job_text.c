#include "protocol/job_text.h"

#include "base/path.h"
#include "base/units.h"

#include <string.h>

const char *job_text_file(const struct job_record *record)
{
    return record->source ? record->source : record->output;
}

const char *job_text_short_name(const struct job_record *record)
{
    const char *file = job_text_file(record);

    return path_base(file ? file : record->argv.count ? record->argv.at[0] : "");
}

char *job_text_title(const struct job_record *record, const char *name)
{
    if (!starts_with(record->flags, JOB_KERNEL_FLAG))
        return xstrdup(name);
    const char *kernel = record->flags + strlen(JOB_KERNEL_FLAG);
    return xformat("%s:%.*s", name, (int)strcspn(kernel, " "), kernel);
}

static void add_limit(struct text *message, const struct job_record *record)
{
    struct limits limits = record->limits ? *record->limits : (struct limits){0};

    if (record->outcome == JOB_MEMORY_LIMIT)
        text_printf(message, "memory limit of %s", units_size(limits.memory_bytes).text);
    else if (record->outcome == JOB_TIME_LIMIT)
        text_printf(message, "time limit of %s", units_duration(limits.wall_s).text);
    else
        text_printf(message, "CPU time limit of %s", units_duration(limits.cpu_s).text);
}

static void add_next_step(struct text *message, const struct job_record *record)
{
    if (record->is_compile == JOB_FACT_FALSE) {
        text_puts(message, "to limit and explain each compile within it, run it with `ptxwatch exec --` in front");
        return;
    }
    text_puts(message, "to find the cause, run: ptxwatch why ");
    if (record->id)
        text_printf(message, "%lld", (long long)record->id);
    else
        text_add_shell_word(message, job_text_file(record) ? job_text_file(record) : "last");
}

char *job_text_limit_message(const struct job_record *record)
{
    struct text message = {0};

    if (!job_outcome_is_limit(record->outcome))
        return NULL;
    AUTO_FREE char *title = job_text_title(record, job_text_short_name(record));
    text_printf(&message, "stopped %s at its ", title);
    add_limit(&message, record);
    if (record->stopped_tool)
        text_printf(&message, ", in %s", record->stopped_tool);
    if (record->stopped_arch)
        text_printf(&message, " for %s", record->stopped_arch);
    /* Of a job that Slurm stopped, only the wall time is known. */
    if (record->cpu_s >= 0)
        text_printf(&message, "\n  it had used %s of memory and %s of CPU in %s",
                    units_size(record->peak_bytes).text, units_duration(record->cpu_s).text,
                    units_duration(record->wall_s).text);
    text_puts(&message, "\n  ");
    add_next_step(&message, record);
    return text_take(&message);
}
