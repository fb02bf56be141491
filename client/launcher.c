#include "launcher.h"

#include "base/key.h"
#include "base/terminal.h"
#include "protocol/home.h"
#include "protocol/job_text.h"
#include "protocol/order.h"
#include "protocol/settings.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t lifeline_fd = -1, caught_signal;

/*
 * The keeper cancels the job and passes the signal on, while we wait until it has cleaned up. make and timeout send
 * a signal twice in a moment; one that comes later is from someone who won't wait.
 */
static void on_signal(int number)
{
    static volatile sig_atomic_t first_at_s;
    int saved = errno;
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!caught_signal) {
        caught_signal = number;
        first_at_s = (sig_atomic_t)now.tv_sec;
        send(lifeline_fd, &(unsigned char){(unsigned char)number}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
        shutdown(lifeline_fd, SHUT_WR);
    } else if (now.tv_sec - first_at_s > 1) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = on_signal}, before;

    for (size_t i = 0; i < COUNT(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

int launcher_die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}

int launcher_become(char **argv)
{
    execvp(argv[0], argv);
    int reason = errno;
    terminal_complain("cannot run %s: %s", argv[0], strerror(reason));
    return reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* A keeper that was killed leaves a record with nothing in it. */
static int conclude(const struct job_record *record)
{
    AUTO_FREE char *message = job_text_limit_message(record);

    if (caught_signal)
        return launcher_die_of(caught_signal);
    if (message)
        terminal_complain("%s", message);
    if (record->signal)
        return launcher_die_of((int)record->signal);
    if (record->exit_code != JOB_UNKNOWN)
        return record->exit_code;
    terminal_complain("%s by someone else; run the command again",
                      record->outcome == JOB_UNFINISHED ? "the process that watched the job was killed"
                                                        : "the job was cancelled");
    return EXIT_OWN_FAILURE;
}

int launcher_check_settings(const json_t *options, struct error *err)
{
    AUTO_SETTINGS struct settings settings;
    struct home home;

    home_init(&home);
    int rc = settings_load_with(&settings, home.config, options, err);
    settings_print_warnings(&settings);
    home_fini(&home);
    return rc;
}

int launcher_run(const json_t *options, char **argv)
{
    struct key key = key_new();
    struct channel lifeline;
    struct error err;
    pid_t keeper;
    int status = 0;

    if (launcher_check_settings(options, &err) < 0) {
        terminal_complain("%s", err.message);
        return EXIT_OWN_FAILURE;
    }
    if (order_start((struct order){.kind = ORDER_LAUNCH, .key = key.text, .options = options}, argv, NULL, &keeper,
                    &lifeline, &err) < 0) {
        terminal_complain("warning: %s; running %s without limits", err.message, argv[0]);
        return launcher_become(argv);
    }
    lifeline_fd = lifeline.fd;
    catch_signals();

    json_auto_t *report = NULL;
    do
        report = channel_receive(&lifeline, CHANNEL_FOREVER, &err);
    while (!report && err.code == -EINTR);
    bool exited = TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0)) > 0 && WIFEXITED(status);
    channel_close(&lifeline);
    if (!report && exited && !caught_signal)
        return WEXITSTATUS(status);
    if (!report)
        order_sweep(key.text, argv, NULL);
    AUTO_JOB_RECORD struct job_record *record = job_record_read(report);
    return conclude(record);
}
