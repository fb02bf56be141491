#include "device/replay.h"

#include "device/compare.h"
#include "device/regions.h"
#include "device/replay_once.h"
#include "nvcc/demangle.h"
#include "protocol/rpc.h"

#include <errno.h>
#include <math.h>

/* The order of atomics changes a sum of floats by less. */
#define MOST_RACE_ERROR 0.01

struct replayer {
    struct replay replay;
    struct runner runner;
    bool has_dumped;
    json_t *left_out; /* the launches whose kernel the file lacks, or has with other parameters */
};

/* Whose code is replayed: that of the file given to `run`, or the one in the capture. */
enum code { FILE_CODE, CAPTURED_CODE };
/* Where pointers are moved: also inside buffers, or only in parameters and variables. */
enum depth_of_pointers { POINTERS_ANYWHERE, POINTERS_FLAT };

static const char *status_of(const json_t *result)
{
    return json_get_string(json_object_get(result, "verify"), "status");
}

static const char *reason_of(const json_t *result)
{
    return json_get_string(json_object_get(result, "verify"), "reason");
}

/* Takes `reason`. */
static void overrule(json_t *result, const char *status, json_t *reason)
{
    json_object_set_new(
        result, "verify",
        compare_verdict(status, reason, json_get_number(json_object_get(result, "verify"), "max_error")));
}

/* Adds the launch's index, kernel and captured times to the result. */
static json_t *label(const struct replay *replay, size_t index, json_t *result)
{
    const struct captured_launch *captured = &replay->captured.launches.at[index];
    AUTO_FREE char *name = demangle(captured->symbol);

    json_object_update_new(
        result, json_pack("{s:I,s:o,s:o,s:o}", "index", (json_int_t)index, "kernel", json_of_string(name), "share",
                          captured->share > 0 ? json_real(captured->share) : json_null(), "program_us",
                          captured->program_us > 0 ? json_real(captured->program_us) : json_null()));
    return result;
}

/* A kernel that fails is a result. NULL means that nothing else will run either. */
static json_t *run_launch(struct replayer *replayer, size_t index, enum code code, enum depth_of_pointers depth,
                          struct error *err)
{
    const struct captured_launch *captured = &replayer->replay.captured.launches.at[index];
    const struct run_plan *plan = replayer->replay.plan;
    bool dumps = plan->dump && !replayer->has_dumped && code == (plan->file ? FILE_CODE : CAPTURED_CODE);
    json_t *result = runner_ask(&replayer->runner,
                                json_pack("{s:I,s:b,s:b,s:b}", "index", (json_int_t)index, "captured_code",
                                          code == CAPTURED_CODE, "flat", depth == POINTERS_FLAT, "dump", dumps),
                                err);

    if (json_array_size(captured->textures))
        runner_stop(&replayer->runner);
    if (!result && err->code != RPC_KERNEL_FAILED)
        return NULL;
    if (!result) {
        result = json_object();
        overrule(result, "wrong", json_of_string(err->message));
    } else if (json_get_bool(result, "absent")) {
        overrule(result, "unverified", json_incref(json_object_get(result, "reason")));
    }
    json_object_set_new(label(&replayer->replay, index, result), "flat", json_boolean(depth == POINTERS_FLAT));
    return result;
}

/* Replays the captured code, to show that the capture is complete. If that fails, it is tried again with the
 * pointers in buffers left as they are, since they may be numbers that only look like pointers. */
static json_t *prove(struct replayer *replayer, size_t index, struct error *err)
{
    json_auto_t *proof = run_launch(replayer, index, CAPTURED_CODE, POINTERS_ANYWHERE, err);
    bool has_faulted = !json_get_present(proof, "median_us");

    if (!proof || !equals(status_of(proof), "wrong"))
        return json_incref(proof);
    if (has_faulted || json_get_integer(proof, "inner_pointers")) {
        json_auto_t *flat = run_launch(replayer, index, CAPTURED_CODE, POINTERS_FLAT, err);

        if (!flat || json_get_bool(flat, "reproduces"))
            return json_incref(flat);
    }
    overrule(
        proof, "unverified",
        json_sprintf("the original %s: %s",
                     has_faulted ? "fails when it is replayed, so it may reach memory that wasn't captured"
                     : json_array_size(json_object_get(proof, "races"))
                         ? "gives other outputs in each launch, through a race or atomics"
                         : "doesn't give the captured outputs, so it may depend on something that wasn't captured",
                     reason_of(proof)));
    return json_incref(proof);
}

static enum depth_of_pointers depth_of(const json_t *proof)
{
    return json_get_bool(proof, "flat") ? POINTERS_FLAT : POINTERS_ANYWHERE;
}

/* Whether the outputs of the original vary between launches, and the result's error is small enough to come from
 * that. */
static bool is_chance(const json_t *proof, const json_t *result)
{
    double error = json_get_number(json_object_get(result, "verify"), "max_error");

    return json_array_size(json_object_get(proof, "races")) && error > 0 && error < MOST_RACE_ERROR;
}

/* A launch that changes nothing can't show that code is right, but it can show that it is wrong. So can a fault. */
static json_t *judge_by(const json_t *proof, json_t *result)
{
    bool is_wrong = equals(status_of(result), "wrong");

    if (!result || (is_wrong && json_get_present(proof, "median_us") && !json_get_present(result, "median_us")))
        return result;
    if (!json_get_bool(proof, "reproduces"))
        overrule(result, "unverified",
                 json_sprintf("%s%s",
                              equals(status_of(proof), "wrong")
                                  ? "even without the change, the code doesn't give the captured outputs: "
                                  : "",
                              reason_of(proof)));
    else if (is_wrong && is_chance(proof, result))
        overrule(result, "unverified",
                 json_sprintf("%s, but the original's outputs vary too; a higher --rtol may allow for that",
                              reason_of(result)));
    return result;
}

/* The captured code is run too only if the file's code gives other outputs, to show whether the replay is at fault.
 */
static json_t *replay_file(struct replayer *replayer, size_t index, struct error *err)
{
    json_auto_t *result = run_launch(replayer, index, FILE_CODE, POINTERS_ANYWHERE, err);

    if (!equals(status_of(result), "wrong"))
        return json_incref(result);
    json_auto_t *proof = prove(replayer, index, err);
    if (!proof && err->code == RPC_BUSY)
        return NULL;
    if (!proof) {
        overrule(result, "unverified",
                 json_sprintf("%s, and the captured code doesn't run on this GPU to show what is right",
                              reason_of(result)));
        return json_incref(result);
    }
    return judge_by(proof, depth_of(proof) == POINTERS_FLAT
                               ? run_launch(replayer, index, FILE_CODE, POINTERS_FLAT, err)
                               : json_incref(result));
}

static json_t *sum_verdicts(const json_t *launches)
{
    const json_t *worst = json_array_get(launches, 0);
    size_t verified = 0, count = json_array_size(launches);
    double largest_error = 0;

    JSON_EACH (result, launches) {
        double error = json_get_number(json_object_get(result, "verify"), "max_error");
        bool is_verified = equals(status_of(result), "verified");

        if (equals(status_of(worst), "verified")
                ? !is_verified || error > largest_error
                : equals(status_of(result), "wrong") && !equals(status_of(worst), "wrong"))
            worst = result;
        verified += is_verified;
        largest_error = fmax(largest_error, error);
    }
    return compare_verdict(status_of(worst),
                           count == 1 || verified == count
                               ? json_string(reason_of(worst))
                               : json_sprintf("%zu of %zu launches agree, but not %s: %s", verified, count,
                                              json_get_string(worst, "short_kernel"), reason_of(worst)),
                           largest_error);
}

static int replay_each(struct replayer *replayer, json_t *launches, struct error *err)
{
    const struct replay *replay = &replayer->replay;
    const json_t *proofs = json_get_present(replay->plan->launch, "proofs");
    size_t count = replay->captured.launches.count;

    JSON_EACH (proof, proofs) {
        size_t index = (size_t)json_get_integer(proof, "index");

        if (index >= count || !reason_of(proof))
            return error_set(err, -EINVAL, "the launch's file changed while it was in use");
        if (!json_get_present(proof, "median_us")) {
            json_array_append_new(launches, judge_by(proof, label(replay, index, json_copy(proof))));
            continue;
        }
        json_auto_t *result = judge_by(proof, run_launch(replayer, index, FILE_CODE, depth_of(proof), err));
        if (!result)
            return err->code;
        /* The captured code has the kernels of the program's other files too. */
        if (!json_get_bool(result, "absent") || json_get_present(proof, "file"))
            json_array_append(launches, result);
    }
    for (size_t index = 0; index < count && !proofs; index++) {
        if (!captured_is_named(&replay->captured, &replay->captured.launches.at[index],
                               json_get_string(replay->plan->launch, "kernel")))
            continue;
        json_auto_t *result = (replay->plan->file ? replay_file : prove)(replayer, index, err);
        if (!result)
            return err->code;
        if (json_get_bool(result, "absent"))
            error_set(err, -EINVAL, "%s", reason_of(result));
        json_array_append(json_get_bool(result, "absent") ? replayer->left_out : launches, result);
        replayer->has_dumped = json_array_size(launches) > 0;
    }
    return json_array_size(launches) ? 0
           : proofs ? error_set(err, -EINVAL, "the code has none of the kernels that were captured")
                    : err->code;
}

/* Mistakes that need no GPU to see are reported even where there is none. */
static int check_input(struct replay *replay, struct error *err)
{
    const struct run_plan *plan = replay->plan;
    kernel_list kernels = {0};

    if (launch_parse(&replay->options, plan->launch, err) < 0 ||
        captured_open(&replay->captured, replay->options.captured, err) < 0 ||
        regions_check_types(&replay->captured, &replay->options, err) < 0 ||
        (plan->file && run_read_code(plan->file, &replay->images, &kernels, err) < 0))
        return err->code;
    bool is_fit = json_get_present(plan->launch, "proofs") ||
                  captured_choose(&replay->captured, json_get_string(plan->launch, "kernel"), &kernels, err);
    cubin_free_kernels(&kernels);
    return is_fit ? 0 : err->code;
}

static json_t *conclude(const struct run_plan *plan, json_t *launches, json_t *left_out)
{
    const json_t *first = NULL;

    demangle_shorten_all(launches, "kernel");
    JSON_EACH (result, launches)
        first = !first && json_get_present(result, "median_us") ? result : first;
    json_t *answer = json_copy((json_t *)(first ? first : json_array_get(launches, 0)));
    json_t *options = json_copy((json_t *)plan->launch);
    json_object_del(options, "proofs");
    json_object_del(options, "successors");
    json_object_update_new(answer, json_pack("{s:o,s:O,s:O,s:o}", "launch", options, "launches", launches,
                                             "left_out", left_out, "verify", sum_verdicts(launches)));
    return answer;
}

json_t *replay_run(const struct run_plan *plan, struct error *err)
{
    json_auto_t *launches = json_array(), *left_out = json_array();
    struct replayer replayer = {.replay.plan = plan,
                                .runner = {replay_once, &replayer.replay, .cancel_fd = plan->cancel_fd},
                                .left_out = left_out};
    bool has_run = check_input(&replayer.replay, err) == 0 && replay_each(&replayer, launches, err) == 0;

    runner_stop(&replayer.runner);
    images_free(&replayer.replay.images);
    captured_fini(&replayer.replay.captured);
    launch_fini(&replayer.replay.options);
    return has_run ? conclude(plan, launches, left_out) : NULL;
}

int replay_check(const json_t *launch, const kernel_list *kernels, struct error *err)
{
    struct captured captured = {0};
    struct launch options;
    bool is_fit =
        launch_parse(&options, launch, err) == 0 &&
        (!options.captured || (captured_open(&captured, options.captured, err) == 0 &&
                               regions_check_types(&captured, &options, err) == 0 &&
                               captured_choose(&captured, json_get_string(launch, "kernel"), kernels, err)));

    captured_fini(&captured);
    launch_fini(&options);
    return is_fit ? 0 : err->code;
}
