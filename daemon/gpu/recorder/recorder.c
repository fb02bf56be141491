#include "recorder/recorder.h"

#include "base/key.h"
#include "base/units.h"
#include "device/run.h"
#include "nvcc/demangle.h"
#include "protocol/channel.h"
#include "protocol/rpc.h"
#include "recorder/output.h"
#include "recorder/take.h"
#include "recorder/used_file.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define USUAL_MOST_BYTES (4 * GIB)
/* Without --kernel or --top, the costliest kernels are kept up to this share of the time, or this count. */
#define ENOUGH_SHARE 0.9
enum { USUAL_TOP = 10 };

struct recorder {
    const json_t *plan;
    int64_t most_bytes;
    struct census census;
    struct output output;
    int listener;
    VEC(struct peer) peers;
    bool has_had_peer; /* some process of the program loaded the library */
};

static int listen_on(const char *name, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    memcpy(address.sun_path + 1, name, strlen(name));
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0)
        return error_from_errno(err, "cannot make a socket for the program");
    return fd;
}

static void admit(struct recorder *recorder)
{
    int fd = accept4(recorder->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;

    if (fd < 0)
        return;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0 || peer.uid != geteuid()) {
        close(fd);
        return;
    }
    VEC_PUSH(&recorder->peers, (struct peer){.fd = fd, .census = &recorder->census});
    recorder->has_had_peer = true;
}

static void attend(struct recorder *recorder, struct peer *peer)
{
    AUTO_TEXT struct text bytes = {0};
    struct wire_header header;

    if (peer_receive(peer, &header, &bytes) == 0 && header.kind == WIRE_BEFORE && recorder->output.path)
        take_launch(peer, &recorder->output.writer, recorder->most_bytes, header.value, &bytes);
}

/* Until the client says that the program has ended, and nothing that the program sent is left to read. */
static void serve(struct recorder *recorder)
{
    for (bool is_done = false; !is_done;) {
        size_t count = recorder->peers.count, kept = 0;
        AUTO_FREE struct pollfd *fds = xcalloc(count + 2, sizeof(*fds));

        for (size_t i = 0; i < count; i++)
            fds[i] = (struct pollfd){recorder->peers.at[i].fd, POLLIN, 0};
        fds[count] = (struct pollfd){recorder->listener, POLLIN, 0};
        fds[count + 1] = (struct pollfd){WORKER_FD, POLLIN, 0};
        is_done = poll(fds, count + 2, -1) == 1 && fds[count + 1].revents;
        for (size_t i = 0; i < count; i++) {
            struct peer *peer = &recorder->peers.at[i];

            if (fds[i].revents)
                attend(recorder, peer);
            if (peer->fd < 0)
                peer_fini(peer);
            else
                recorder->peers.at[kept++] = *peer;
        }
        recorder->peers.count = kept;
        if (fds[count].revents)
            admit(recorder);
    }
}

static json_t *explain_missing(const struct recorder *recorder, const struct census_kernel *kernel)
{
    unsigned long long plain = kernel->launches - kernel->graph_launches;

    if (kernel->trouble)
        return json_of_string(kernel->trouble);
    if (kernel->launches && !plain)
        return json_string("it ran only inside CUDA graphs; run the program with its graphs turned off");
    if (plain <= (unsigned long long)json_get_integer(recorder->plan, "skip") && kernel->launches)
        return json_sprintf("it was launched %llu time%s outside graphs; lower --skip", plain,
                            plural((long long)plain));
    return json_of_string(recorder->census.trouble
                              ? recorder->census.trouble
                              : "it was launched from the GPU, past CUPTI, or while a graph was being recorded");
}

static double share_of(const struct census_kernel *kernel, uint64_t all_nanoseconds)
{
    return all_nanoseconds ? (double)kernel->nanoseconds / (double)all_nanoseconds : 0;
}

static json_t *row_of(const struct census_kernel *kernel, double share)
{
    AUTO_FREE char *name = demangle(kernel->symbol);

    return json_pack("{s:o,s:o,s:o,s:o,s:o}", "name", json_of_string(name), "symbol",
                     json_of_string(kernel->symbol), "launches",
                     json_of_known(kernel->launches ? (int64_t)kernel->launches : -1), "gpu_us",
                     kernel->nanoseconds ? json_real((double)kernel->nanoseconds / 1e3) : json_null(), "share",
                     share > 0 ? json_real(share) : json_null());
}

/* Fills `launches` with those to keep, and gives a row for each kernel. */
static json_t *choose(struct recorder *recorder, json_t *launches)
{
    uint64_t nanoseconds = census_sort(&recorder->census);
    int64_t top = json_get_integer(recorder->plan, "top"), bytes = 0;
    bool keeps_enough = !top && !recorder->census.names->count;
    json_auto_t *digests = json_object();
    json_t *rows = json_array();
    double kept_share = 0;

    census_narrow_choice(&recorder->census);
    top = top ? top : keeps_enough ? USUAL_TOP : INT64_MAX;
    VEC_EACH (entry, &recorder->census.kernels) {
        const struct census_kernel *kernel = *entry;
        double share = share_of(kernel, nanoseconds);
        bool is_wanted = kernel->is_chosen && (int64_t)json_array_size(launches) < top &&
                         !(keeps_enough && kept_share >= ENOUGH_SHARE);
        json_auto_t *with_it = is_wanted && kernel->launch ? json_copy(digests) : NULL;
        int64_t added = with_it ? chunks_collect(&recorder->output.writer, kernel->launch, with_it) : 0;
        bool is_kept = with_it && (!json_array_size(launches) || bytes + added <= recorder->most_bytes);
        json_t *row = row_of(kernel, share);

        json_array_append_new(rows, row);
        json_object_update_new(
            row, json_pack("{s:b,s:O?,s:O?,s:o}", "captured", is_kept, "program_us",
                           is_kept ? json_object_get(kernel->launch, "program_us") : NULL, "memory_bytes",
                           is_kept ? json_object_get(kernel->launch, "memory_bytes") : NULL, "reason",
                           is_kept || !is_wanted ? json_null()
                           : with_it ? json_string("the costlier kernels fill the file; raise --max-size")
                                     : explain_missing(recorder, kernel)));
        if (!is_kept)
            continue;
        json_object_set_new(kernel->launch, "share", json_real(share));
        json_array_append(launches, kernel->launch);
        json_object_update(digests, with_it);
        bytes += added;
        kept_share += share;
    }
    return rows;
}

static void explain_nothing(const struct recorder *recorder, const json_t *rows, struct error *err)
{
    JSON_EACH (row, rows) {
        if (json_get_string(row, "reason")) {
            error_set(err, RPC_KERNEL_FAILED, "%s: %s", json_get_string(row, "short_name"),
                      json_get_string(row, "reason"));
            return;
        }
    }
    if (!recorder->has_had_peer && !run_kernel(&(struct run_plan){.cancel_fd = -1}, err))
        return;
    error_set(err, RPC_KERNEL_FAILED, "%s",
              recorder->census.trouble ? recorder->census.trouble
              : json_array_size(rows)  ? "the program launched no kernel of that name"
              : recorder->has_had_peer ? "the program launched no kernel"
                                       : "the program didn't use CUDA, or it cleared its environment first");
}

static json_t *conclude(struct recorder *recorder)
{
    json_auto_t *launches = json_array();
    json_auto_t *rows = choose(recorder, launches);
    struct error err = {0};

    if (json_array_size(launches))
        output_finish(&recorder->output, launches, rows, &err);
    demangle_shorten_all(rows, "name");
    if (!json_array_size(launches))
        explain_nothing(recorder, rows, &err);
    return json_pack("{s:o,s:o,s:O?,s:O,s:o,s:b}", "file", json_of_string(err.code ? NULL : recorder->output.path),
                     "bytes", json_of_known(err.code ? -1 : recorder->output.writer.bytes), "device",
                     json_object_get(json_array_get(launches, 0), "device"), "kernels", rows, "reason",
                     json_of_string(err.code ? err.message : NULL), "has_gpu", err.code != RPC_NO_GPU);
}

/* What is known is written even if some process couldn't be watched, and the reason then says so. */
static json_t *conclude_used(struct recorder *recorder, const char *path)
{
    uint64_t nanoseconds = census_sort(&recorder->census);
    json_t *rows = json_array();
    struct error err = {0};

    VEC_EACH (kernel, &recorder->census.kernels)
        json_array_append_new(rows, row_of(*kernel, share_of(*kernel, nanoseconds)));
    demangle_shorten_all(rows, "name");
    if (!recorder->census.kernels.count)
        explain_nothing(recorder, rows, &err);
    json_auto_t *counts = err.code ? NULL : used_file_add(path, &recorder->census, &err);
    json_t *answer = json_pack("{s:o,s:o,s:o,s:b}", "file", json_of_string(counts ? path : NULL), "kernels", rows,
                               "reason", json_of_string(err.code ? err.message : recorder->census.trouble),
                               "has_gpu", err.code != RPC_NO_GPU);
    json_object_update(answer, counts);
    return answer;
}

int recorder_main(void)
{
    struct channel client = {.fd = WORKER_FD};
    AUTO_STRINGS struct strings names = {0};
    struct error err;
    json_auto_t *plan = channel_receive(&client, CHANNEL_FOREVER, &err);
    AUTO_FREE char *path = json_get_bytes(plan, "file");
    AUTO_FREE char *name = xformat("ptxwatch-capture-%s", key_new().text);
    struct recorder recorder = {plan, json_get_integer(plan, "max_bytes"), .census.names = &names};

    if (!path)
        return 2;
    json_to_strings(json_object_get(plan, "kernels"), &names);
    recorder.most_bytes = recorder.most_bytes ? recorder.most_bytes : USUAL_MOST_BYTES;
    bool lists_used = json_get_bool(plan, "used");
    bool is_ready = (lists_used ? used_file_check(path, &err) : output_open(&recorder.output, path, &err)) == 0 &&
                    (recorder.listener = listen_on(name, &err)) >= 0;
    channel_send(&client, rpc_answer(NULL, is_ready ? json_pack("{s:s}", "socket", name) : NULL, &err), &err);
    if (is_ready)
        serve(&recorder);
    VEC_EACH (peer, &recorder.peers)
        peer_fini(peer);
    if (is_ready)
        close(recorder.listener);
    json_auto_t *ended = is_ready ? channel_receive(&client, CHANNEL_FOREVER, &err) : NULL;
    json_t *answer = !ended ? NULL : lists_used ? conclude_used(&recorder, path) : conclude(&recorder);
    output_fini(&recorder.output);
    if (answer)
        channel_send(&client, rpc_result(NULL, answer), &err);
    census_fini(&recorder.census);
    free(recorder.peers.at);
    channel_close(&client);
    return 0;
}
