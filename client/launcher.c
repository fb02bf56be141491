#include "launcher.h"

#include "base/terminal.h"
#include "protocol/home.h"
#include "protocol/order.h"
#include "protocol/settings.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t lifeline_fd = -1, caught_signal;

/* Half-closing cancels the job, and still lets us wait until the keeper has cleaned up. */
static void on_signal(int number)
{
    int saved = errno;

    caught_signal = number;
    shutdown(lifeline_fd, SHUT_WR); /* NOLINT(bugprone-signal-handler): POSIX lists it as safe */
    errno = saved;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, before;

    for (size_t i = 0; i < COUNT(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

static int die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}

static int run_unwatched(char **argv, const struct error *err)
{
    terminal_complain("warning: %s; running %s without limits", err->message, argv[0]);
    execvp(argv[0], argv);
    int reason = errno;
    terminal_complain("cannot run %s: %s", argv[0], strerror(reason));
    return reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int conclude(const json_t *job)
{
    AUTO_FREE char *message = order_limit_message(job);

    if (caught_signal)
        return die_of(caught_signal);
    if (message)
        terminal_complain("%s", message);
    if (json_get_integer(job, "signal"))
        return die_of((int)json_get_integer(job, "signal"));
    if (json_get_present(job, "exit_code"))
        return (int)json_get_integer(job, "exit_code");
    terminal_complain("the process that watched the job was %s by someone else; run the command again",
                      job ? "told to stop" : "killed");
    return EXIT_OWN_FAILURE;
}

int launcher_run(const json_t *options, char **argv)
{
    struct settings settings;
    struct channel lifeline;
    struct error err;
    struct home home;
    pid_t keeper;

    home_init(&home);
    int rc = settings_load(&settings, home.config, &err);
    home_fini(&home);
    if (rc < 0 || settings_read_options(&settings, options, &err) < 0) {
        terminal_complain("%s", err.message);
        return EXIT_OWN_FAILURE;
    }
    struct order order = {.kind = ORDER_LAUNCH, .limits = settings.limits, .auto_why = settings.auto_why};
    if (order_start(order, argv, NULL, &keeper, &lifeline, &err) < 0)
        return run_unwatched(argv, &err);
    lifeline_fd = lifeline.fd;
    catch_signals();

    json_auto_t *job = NULL;
    do
        job = channel_receive(&lifeline, CHANNEL_FOREVER, &err);
    while (!job && err.code == -EINTR);
    waitpid(keeper, NULL, 0);
    channel_close(&lifeline);
    return conclude(job);
}
