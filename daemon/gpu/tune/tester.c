#include "tune/tester.h"

#include "base/files.h"
#include "base/path.h"
#include "device/compare.h"
#include "device/remote.h"
#include "nvcc/demangle.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <string.h>

#define LOW_OPTIMISATION_CPU_S 60

int tester_init(struct tester *tester, struct subject *subject, const json_t *launch, struct error *err)
{
    struct launch parsed;
    int rc = launch_parse(&parsed, launch, err);

    *tester = (struct tester){.subject = subject,
                              .launch = json_is_object(launch) ? json_deep_copy(launch) : json_object(),
                              .rtol = parsed.rtol,
                              .is_captured = parsed.captured != NULL};
    launch_fini(&parsed);
    return rc;
}

void tester_fini(struct tester *tester)
{
    json_decref(tester->launch);
    json_decref(tester->reference);
    free(tester->reference_dump);
}

/* NULL for the code as it is. */
static json_t *describe_variant(const struct variant *variant, bool has_other_launch)
{
    AUTO_TEXT struct text label = {0};

    text_puts(&label, variant->flags ? variant->flags : "");
    VEC_EACH (edit, &variant->edits)
        text_printf(&label, "%s%s:%d %.*s", label.length ? "; " : "", path_base(edit->source->path),
                    source_line_at(edit->source, edit->offset), (int)strcspn(edit->text, "\r\n"), edit->text);
    return json_of_string(label.length ? label.data : has_other_launch ? "launch" : NULL);
}

/* Without a probe it runs the captured code. */
static json_t *run_into(struct tester *tester, const struct probe *probe, const json_t *launch, const char *dump,
                        struct error *err)
{
    const struct question *question = tester->subject->question;
    AUTO_FREE char *file = xformat("%s/build", tester->subject->prober->folder);
    struct run_plan plan = {probe ? file : NULL,  launch, dump, 0, question->home->gpu_lock, question->cancel_fd,
                            question->last_launch};

    question->progress("running on the GPU");
    if (probe && files_write(file, text_string(&probe->output), probe->output.length, err) < 0)
        return NULL;
    json_t *run = remote_run(question->gpu, question->home, &plan, err);
    if (!run || !probe || !json_get_present(run, "median_us"))
        return run;
    json_object_update_new(run, json_pack("{s:n,s:o,s:o}", "file", "job_id", job_id_json(question->job), "variant",
                                          describe_variant(&probe->variant, tester->reference != NULL)));
    question->keep_run(json_incref(run));
    return run;
}

static struct probe *compile_barely_optimised(struct tester *tester)
{
    static const char *const for_nvcc[] = {"-Xptxas=-O0", "-Ofc=max", "-G", NULL}, *const for_ptxas[] = {"-O0",
                                                                                                         NULL};
    struct subject *subject = tester->subject;
    struct probe *probes[COUNT(for_nvcc)];
    size_t count = 0;

    subject->prober->activity = "compiling the original with low optimisation";
    for (const char *const *flags = subject->command->compiler == COMPILER_PTXAS ? for_ptxas : for_nvcc; *flags;
         flags++)
        probes[count++] =
            subject_ask_within(subject, (struct variant){DEPTH_WHOLE, .flags = *flags, .wants_output = true},
                               subject_limits(subject, LOW_OPTIMISATION_CPU_S));
    struct probe *compiled = NULL;
    for (bool is_pending = true; is_pending && !compiled;) {
        is_pending = false;
        for (size_t i = count; i-- > 0;) {
            compiled = probe_compiled(probes[i]) ? probes[i] : compiled;
            is_pending |= !probes[i]->has_ended;
        }
        if (!compiled)
            prober_wait_for_next(subject->prober);
    }
    for (size_t i = 0; i < count; i++)
        prober_unwant(probes[i]);
    return compiled;
}

/* The file has the outputs, so nothing is dumped, and each launch's verdict on the reference goes with the next
 * runs. */
static bool prove_captured(struct tester *tester, struct probe *original)
{
    bool has_original = original && probe_compiled(prober_wait(tester->subject->prober, original));
    json_auto_t *run = run_into(tester, has_original ? original : NULL, tester->launch, NULL, &tester->trouble);
    json_t *proofs = json_array();

    JSON_EACH (launch, json_object_get(run, "launches")) {
        json_t *proof = json_object();

        json_copy_keys(proof, launch, "index file flat median_us verify reproduces races");
        json_array_append_new(proofs, proof);
    }
    json_object_set_new(tester->launch, "proofs", proofs);
    if (json_get_present(run, "median_us"))
        tester->reference = json_incref(run);
    else if (run)
        error_set(&tester->trouble, RPC_KERNEL_FAILED, "%s",
                  json_get_string(json_object_get(run, "verify"), "reason"));
    return tester->reference != NULL;
}

bool tester_set_reference(struct tester *tester, struct probe *original)
{
    struct subject *subject = tester->subject;
    const struct question *question = subject->question;

    /* Nothing is compiled for a GPU that isn't there. */
    if (!probe_compiled(original) &&
        !remote_run(question->gpu, question->home, &(struct run_plan){.cancel_fd = question->cancel_fd},
                    &tester->trouble))
        return false;
    if (tester->is_captured)
        return prove_captured(tester, original);
    if (!original || !probe_compiled(prober_wait(subject->prober, original)))
        original = compile_barely_optimised(tester);
    if (!original) {
        error_set(&tester->trouble, -EAGAIN,
                  "the original doesn't compile within the limits, even with low optimisation");
        return false;
    }
    tester->reference_flags = original->variant.flags;
    tester->reference_dump = xformat("%s/expected", subject->prober->folder);
    tester->reference = run_into(tester, original, tester->launch, tester->reference_dump, &tester->trouble);
    if (!tester->reference)
        return false;
    json_object_update(tester->launch, json_object_get(tester->reference, "launch"));
    /* A variant with other bounds would be given another shape, and so write other outputs. */
    json_copy_keys(tester->launch, tester->reference, "grid block");
    /* By name, since the symbol of a static kernel changes with its file's text. */
    json_object_set(tester->launch, "kernel", json_object_get(tester->reference, "kernel"));
    return true;
}

json_t *tester_run(struct tester *tester, const struct probe *probe, const json_t *changes, struct error *err)
{
    AUTO_FREE char *dump = xformat("%s/actual", tester->subject->prober->folder);
    json_auto_t *launch = json_copy(tester->launch);

    if (!tester->is_captured)
        json_object_update(launch, (json_t *)changes);
    json_t *result = run_into(tester, probe, launch, tester->is_captured ? NULL : dump, err);
    if (result && !tester->is_captured)
        json_object_set_new(result, "verify",
                            compare_runs(tester->reference, tester->reference_dump, result, dump, tester->rtol));
    return result;
}

json_t *tester_run_successors(struct tester *tester, const struct probe *probe, const json_t *successors,
                              struct error *err)
{
    AUTO_FREE char *symbol = json_get_bytes(tester->reference, "symbol");
    AUTO_FREE char *name = symbol ? demangle_comparable(symbol) : NULL;
    const json_t *successor = name && !tester->is_captured ? json_object_get(successors, name) : NULL;
    json_auto_t *changes = json_object(), *arguments = json_array();

    json_array_extend(arguments, json_object_get(tester->launch, "args"));
    if (json_get_integer(successor, "bytes"))
        json_array_append_new(arguments,
                              json_sprintf("%c%d=%lld", json_get_integer(successor, "value") < 0 ? 'i' : 'u',
                                           8 * (int)json_get_integer(successor, "bytes"),
                                           (long long)json_get_integer(successor, "value")));
    if (successor)
        json_object_update_new(
            changes, json_pack("{s:O,s:O}", "kernel", json_object_get(successor, "symbol"), "args", arguments));
    if (tester->is_captured)
        json_object_set(tester->launch, "successors", (json_t *)successors);
    json_t *result = tester_run(tester, probe, changes, err);
    json_object_del(tester->launch, "successors");
    return result;
}
