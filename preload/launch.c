/*
 * Makes a job of each nvcc and ptxas, however it was named and started: before its main, the compiler replaces
 * itself with the launcher. The build sees the same paths, process id and descriptors as without us.
 */
#include "host_command.h"
#include "loader.h"
#include "protocol/launch_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

/* bash has a getenv and an unsetenv of its own, which don't work before its main. */
static char **find_variable(const char *name)
{
    size_t length = strlen(name);

    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

static void drop_variable(char **entry)
{
    for (; *entry; entry++)
        entry[0] = entry[1];
}

static const char *base_of(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The index of the program's first argument, or 0. A script's follow its interpreter, that one's option and itself.
 */
static int first_argument(const char *program, int count, char **words)
{
    if (count > 0 && strcmp(base_of(words[0]), base_of(program)) == 0)
        return 1;
    for (int i = 1; i < count && i <= 2; i++)
        if (strcmp(words[i], program) == 0)
            return i + 1;
    return 0;
}

static bool may_be_input(const char *word)
{
    return strchr(word, '.') || strcmp(word, "-") == 0 || access(word, F_OK) == 0;
}

/* Build tools and caches ask a compiler for its version, its steps or a preprocessed file. */
static bool only_asks(char **arguments)
{
    static const char *const questions[] = {"--dryrun", "-dryrun", "-E", "--preprocess", "-M", "-MM"};
    bool has_input = false;

    for (char **word = arguments; *word; word++) {
        for (size_t i = 0; i < sizeof(questions) / sizeof(*questions); i++)
            if (strcmp(*word, questions[i]) == 0)
                return true;
        has_input = has_input || may_be_input(*word);
    }
    return !has_input;
}

/* A container may have an older glibc than the launcher needs, which its loader says only after a successful exec.
 */
static bool can_start(char *launcher)
{
    posix_spawn_file_actions_t silence;
    char built_with[16];
    int status = -1;
    pid_t pid;

    snprintf(built_with, sizeof(built_with), "%d.%d", __GLIBC__, __GLIBC_MINOR__);
    if (strverscmp(gnu_get_libc_version(), built_with) >= 0)
        return true;
    posix_spawn_file_actions_init(&silence);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&silence, stream, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&pid, launcher, &silence, NULL, (char *[]){launcher, "--version", NULL}, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    posix_spawn_file_actions_destroy(&silence);
    return status == 0;
}

/* Returns only if the launcher can't be run. */
static void launch(char *launcher, char *program, int count, char **arguments)
{
    char **words = calloc((size_t)count + 4, sizeof(*words));

    if (!words)
        return;
    memcpy(words, (char *[]){launcher, "--", program}, 3 * sizeof(*words));
    for (int i = 0; i < count; i++)
        words[3 + i] = arguments[i];
    execv(launcher, words);
    free(words);
}

/* These may answer from a cache or on another host, and never start the compiler that they are given. */
static bool is_compiler_cache(const char *name)
{
    return strcmp(name, "ccache") == 0 || strcmp(name, "sccache") == 0 || strcmp(name, "distcc") == 0;
}

static void note_if_host_command(const char *program, int count, char **words)
{
    char **entry = find_variable(LAUNCH_NOTES_VARIABLE);
    int first = first_argument(program, count, words);

    if (!entry || !first)
        return;
    /* ccache takes settings, as KEY=VALUE, before the compiler. */
    if (is_compiler_cache(base_of(program)))
        while (first < count && (is_compiler_cache(base_of(program)) || strchr(base_of(program), '=')))
            program = words[first++];
    if (launch_host_tool(base_of(program)) == HOST_TOOL_NONE)
        return;
    host_command_note(*entry + strlen(LAUNCH_NOTES_VARIABLE "="), program, words + first);
    drop_variable(entry);
}

static void launch_if_compiler(char *program, int count, char **words)
{
    char **entry = find_variable(LAUNCH_VARIABLE);
    /* A shim, ours or that of a version manager, passes the command on to the launcher or to the real compiler. */
    int first = launch_is_compiler(base_of(program)) && !strstr(program, "/shims/")
                    ? first_argument(program, count, words)
                    : 0;

    if (!entry || !first)
        return;
    char *launcher = *entry + strlen(LAUNCH_VARIABLE "=");
    drop_variable(entry);
    if (!only_asks(words + first) && loader_is_for_this_user() && can_start(launcher))
        launch(launcher, program, count - first, words + first);
}

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void on_start(int count, char **words)
{
    int saved_errno = errno;
    char *program = (char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */

    if (program && find_variable(LAUNCH_VARIABLE)) {
        note_if_host_command(program, count, words);
        launch_if_compiler(program, count, words);
    }
    errno = saved_errno;
}
