#include "probe/prober.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/units.h"
#include "probe/cache.h"

#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_OUTPUT_BYTES (512 * MIB)
enum { PROGRESS_INTERVAL_MS = 250, MOST_TRACED_EDITS = 6 };

struct slot {
    struct prober *prober;
    struct mirror mirror;
    struct probe *probe;
    bool busy; /* even after its probe was abandoned */
    char *output;
};

int prober_init(struct prober *prober, const struct prober_plan *plan, struct error *err)
{
    *prober = (struct prober){.plan = *plan, .started_at = clock_steady_s(), .activity = "starting"};
    if (files_make_folders(plan->folder, 0700, err) < 0)
        return err->code;
    prober->folder = realpath(plan->folder, NULL);
    if (!prober->folder)
        return error_from_errno(err, "cannot use %s", plan->folder);
    prober->executor = executor_open(&(struct executor_plan){.slurm = plan->slurm,
                                                             .slots = plan->slots,
                                                             .slot_bytes = plan->slot_bytes,
                                                             .time_s = plan->budget_s,
                                                             .shared_folder = prober->folder});
    prober->slots = xcalloc((size_t)plan->slots, sizeof(struct slot));
    for (int i = 0; i < plan->slots; i++)
        prober->slots[i] = (struct slot){.prober = prober, .mirror.folder = xformat("%s/%d", prober->folder, i)};
    cache_expire(plan->cache);
    return 0;
}

static struct digest key_of(const struct prober *prober, const struct variant *variant)
{
    AUTO_STRINGS struct strings argv = {0};
    AUTO_TEXT struct text all = {0};

    free(recipe_command(prober->plan.command, prober->arch, variant, "", &argv));
    text_printf(&all, "%s %d", prober->plan.identity.hex, variant->wants_output);
    VEC_EACH (word, &argv)
        text_add(&all, *word, strlen(*word) + 1);
    VEC_EACH (edit, &variant->edits)
        text_printf(&all, "%s:%u+%u=%zu:%s", edit->source->path, edit->offset, edit->length, strlen(edit->text),
                    edit->text);
    return blobs_digest(all.data, all.length);
}

static enum probe_state state_of(const json_t *record)
{
    const char *outcome = json_get_string(record, "outcome");

    if (among(outcome, "time_limit cpu_limit"))
        return PROBE_OVER_TIME;
    if (among(outcome, "error crashed"))
        return PROBE_FAILED;
    return equals(outcome, "ok")             ? PROBE_COMPILED
           : equals(outcome, "memory_limit") ? PROBE_OVER_MEMORY
                                             : PROBE_ABANDONED;
}

static void settle(struct probe *probe, json_t *record)
{
    probe->record = record;
    probe->state = state_of(record);
    probe->messages = json_get_bytes(record, "messages");
}

/* A probe that was stopped says nothing about a higher cap. */
static bool answers(const json_t *record, const struct limits *limits)
{
    const json_t *used = json_object_get(record, "limits");

    if (state_of(record) == PROBE_OVER_TIME)
        return limits->cpu_s > 0 && json_get_number(record, "cpu_s") >= limits->cpu_s;
    if (state_of(record) == PROBE_OVER_MEMORY)
        return json_get_integer(used, "memory_bytes") >= limits->memory_bytes;
    return state_of(record) != PROBE_ABANDONED && json_get_string(record, "messages");
}

/* With PTXWATCH_TRACE set, the daemon's log tells what the search asks for, waits for and drops, and how each ends.
 */
static void trace_step(const char *step, const struct probe *probe)
{
    if (getenv("PTXWATCH_TRACE"))
        terminal_complain("%s #%zu", step, probe->number);
}

struct probe *prober_submit(struct prober *prober, struct variant variant, struct limits limits)
{
    struct probe *probe = xcalloc(1, sizeof(*probe));

    *probe = (struct probe){
        .variant = variant, .limits = limits, .key = key_of(prober, &variant), .number = prober->probes.count};
    json_auto_t *known = cache_get(prober->plan.cache, &probe->key, &probe->output);
    VEC_EACH (earlier, &prober->probes)
        if (!known && (*earlier)->state == PROBE_FAILED && equals((*earlier)->key.hex, probe->key.hex))
            known = json_incref((*earlier)->record);
    VEC_PUSH(&prober->probes, probe);
    if (answers(known, &limits))
        settle(probe, json_incref(known));
    else if (prober->halted)
        probe->state = PROBE_ABANDONED;
    else
        trace_step("asks for", probe);
    return probe;
}

void prober_abandon(struct probe *probe)
{
    trace_step("drops", probe);
    if (probe->state > PROBE_RUNNING)
        return;
    if (probe->slot) {
        struct prober *prober = probe->slot->prober;

        prober->executor->cancel(prober->executor, (int)(probe->slot - prober->slots));
        probe->slot->probe = NULL;
        probe->slot = NULL;
    }
    probe->state = PROBE_ABANDONED;
}

static void halt(struct prober *prober)
{
    prober->halted = true;
    VEC_EACH (probe, &prober->probes)
        prober_abandon(*probe);
}

static void start(struct prober *prober, struct slot *slot, struct probe *probe)
{
    const struct command *command = prober->plan.command;
    struct order order = {.kind = ORDER_PROBE, .limits = probe->limits, .background = prober->plan.background};
    AUTO_STRINGS struct strings argv = {0};
    struct stat status;

    int rc = mirror_update(&slot->mirror, prober->plan.program, &probe->variant.edits, &prober->fault);
    free(slot->output);
    slot->output = recipe_command(command, prober->arch, &probe->variant, slot->mirror.folder, &argv);
    const char *cwd = stat(command->cwd, &status) == 0 ? command->cwd : slot->mirror.folder;
    if (rc < 0 || prober->executor->start(prober->executor, (int)(slot - prober->slots), &order, argv.at, cwd,
                                          &prober->fault) < 0) {
        halt(prober);
        return;
    }
    probe->key =
        key_of(prober, &probe->variant); /* The architecture may have been chosen since it was submitted. */
    probe->state = PROBE_RUNNING;
    probe->slot = slot;
    slot->probe = probe;
    slot->busy = true;
    prober->compiled_count++;
}

static void start_waiting(struct prober *prober)
{
    int free_slot = 0;

    VEC_EACH (probe, &prober->probes) {
        while (free_slot < prober->plan.slots && prober->slots[free_slot].busy)
            free_slot++;
        if ((*probe)->state == PROBE_WAITING && free_slot < prober->plan.slots)
            start(prober, &prober->slots[free_slot], *probe);
    }
}

static void trace(const struct prober *prober, const struct probe *probe)
{
    AUTO_TEXT struct text line = {0};
    const char *error = probe->state == PROBE_FAILED ? strstr(probe->messages, "error") : NULL;

    text_printf(&line, "ends #%zu at %.3f s after %.3f s, %.3f s of CPU: %s, depth %d: %s, %s %s", probe->number,
                clock_steady_s() - prober->started_at, json_get_number(probe->record, "wall_s"),
                json_get_number(probe->record, "cpu_s"), prober->activity, probe->variant.depth,
                json_get_string(probe->record, "outcome"),
                units_size(json_get_integer(probe->record, "peak_bytes")).text,
                probe->variant.flags ? probe->variant.flags : "");
    for (size_t i = 0; i < probe->variant.edits.count && i < MOST_TRACED_EDITS; i++) {
        const struct edit *edit = &probe->variant.edits.at[i];

        text_printf(
            &line, " [%s:%d %.*s]", path_base(edit->source->path), source_line_at(edit->source, edit->offset),
            (int)strnlen(edit->text, strcspn(edit->text, "\n") < 20 ? strcspn(edit->text, "\n") : 20), edit->text);
    }
    terminal_complain("%s %.*s", line.data, error ? (int)strcspn(error, "\n") : 0, error ? error : "");
}

static void take_record(struct prober *prober, struct slot *slot, json_t *record)
{
    struct probe *probe = slot->probe;
    AUTO_FREE char *errors = json_get_bytes(record, "stderr");
    AUTO_FREE char *out = json_get_bytes(record, "stdout");
    AUTO_TEXT struct text messages = {0};
    json_t *kept = json_object();
    struct error err;

    text_printf(&messages, "%s%s", errors ? errors : "", out ? out : "");
    mirror_restore_paths(&slot->mirror, &messages);
    json_copy_keys(kept, record,
                   "outcome exit_code wall_s cpu_s peak_bytes limits stages kernels stopped_tool stopped_arch");
    json_object_set_new(kept, "messages", json_of_string(messages.data));
    settle(probe, kept);
    if (record && getenv("PTXWATCH_TRACE"))
        trace(prober, probe);
    probe->slot = NULL;
    text_fini(&probe->output);
    bool has_output = probe->variant.wants_output && probe->state == PROBE_COMPILED &&
                      files_read(slot->output, MOST_OUTPUT_BYTES, &probe->output, &err) == 0;
    if (has_output && probe->variant.depth < DEPTH_CUBIN)
        mirror_restore_paths(&slot->mirror, &probe->output);
    /* A failure may be the machine's, such as a full disk, so only this search believes it. */
    if (probe->state != PROBE_ABANDONED && probe->state != PROBE_FAILED)
        cache_put(prober->plan.cache, &probe->key, kept, has_output ? &probe->output : NULL);
}

static void collect(struct prober *prober, int timeout_ms)
{
    json_auto_t *record = NULL;
    struct error err;
    int index = prober->executor->wait(prober->executor, prober->plan.cancel_fd, timeout_ms, &record, &err);

    if (index >= 0) {
        struct slot *slot = &prober->slots[index];

        if (slot->probe)
            take_record(prober, slot, record);
        slot->probe = NULL;
        slot->busy = false;
    } else if (index != EXECUTOR_NOTHING_YET) {
        prober->fault = err;
        halt(prober);
    }
}

bool prober_is_over(struct prober *prober)
{
    if (clock_steady_s() - prober->started_at >= prober->plan.budget_s ||
        poll(&(struct pollfd){prober->plan.cancel_fd, POLLIN, 0}, 1, 0) > 0)
        halt(prober);
    return prober->halted;
}

static void pump(struct prober *prober)
{
    const struct prober_plan *plan = &prober->plan;
    double elapsed_s = clock_steady_s() - prober->started_at, left_ms = (plan->budget_s - elapsed_s) * 1000;
    AUTO_FREE char *line = xformat("%s (%d probe%s, %.0f s)", prober->activity, prober->compiled_count,
                                   plural(prober->compiled_count), elapsed_s);

    plan->progress(line);
    collect(prober, left_ms <= 0 ? 0 : left_ms < PROGRESS_INTERVAL_MS ? (int)left_ms + 1 : PROGRESS_INTERVAL_MS);
    prober_is_over(prober);
}

struct probe *prober_wait(struct prober *prober, struct probe *probe)
{
    trace_step("waits for", probe);
    while (probe->state <= PROBE_RUNNING) {
        start_waiting(prober);
        pump(prober);
    }
    return probe;
}

struct probe *prober_wait_for_any(struct prober *prober, struct probe **probes, size_t count)
{
    for (;;) {
        bool pending = false;

        for (size_t i = 0; i < count; i++) {
            if (probes[i]->state == PROBE_COMPILED)
                return prober_wait(prober, probes[i]);
            pending |= probes[i]->state <= PROBE_RUNNING;
        }
        if (!pending)
            return NULL;
        start_waiting(prober);
        pump(prober);
    }
}

void prober_fini(struct prober *prober)
{
    halt(prober);
    if (prober->executor)
        prober->executor->close(prober->executor);
    for (int i = 0; prober->slots && i < prober->plan.slots; i++) {
        mirror_fini(&prober->slots[i].mirror);
        free(prober->slots[i].output);
    }
    VEC_EACH (probe, &prober->probes) {
        json_decref((*probe)->record);
        free((*probe)->messages);
        text_fini(&(*probe)->output);
        edits_fini(&(*probe)->variant.edits);
        free(*probe);
    }
    if (prober->folder)
        files_remove_tree(prober->folder);
    free(prober->folder);
    free(prober->slots);
    free(prober->probes.at);
}
