/*
 * Makes a job of each nvcc and ptxas, however it was named and started: before its main, the compiler replaces
 * itself with the launcher. The build sees the same paths, process id and descriptors as without us.
 */
#include "host_command.h"
#include "protocol/launch_wire.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Only in a process that holds Python. */
extern int Py_IsInitialized(void) __attribute__((weak));

/* bash has a getenv and an unsetenv of its own, which don't work before its main. */
static char **find_variable(const char *name, size_t length)
{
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

/*
 * Triton, PyTorch and CuPy choose among several compilers unless a variable names one, and their caches go by the
 * choice. So they get none of ours, and whichever they start is watched from here.
 */
static void take_back_variables(void)
{
    for (char **note = environ; note && *note;) {
        const char *gift = strncmp(*note, LAUNCH_GAVE, strlen(LAUNCH_GAVE)) == 0 ? *note + strlen(LAUNCH_GAVE) : "";
        char **entry = *gift ? find_variable(gift, strcspn(gift, "=")) : NULL;
        bool is_ours = entry && strcmp(*entry, gift) == 0;

        if (is_ours)
            drop_variable(entry);
        note = is_ours ? environ : note + 1;
    }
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
    char **entry = find_variable(LAUNCH_NOTES_VARIABLE, strlen(LAUNCH_NOTES_VARIABLE));
    int first = first_argument(program, count, words), saved_errno = errno;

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
    errno = saved_errno;
}

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void on_start(int count, char **words)
{
    char **entry = find_variable(LAUNCH_VARIABLE, strlen(LAUNCH_VARIABLE));
    char *program = (char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */

    if (!entry || !program)
        return;
    if (Py_IsInitialized && !launch_is_compiler(base_of(program)))
        take_back_variables();
    note_if_host_command(program, count, words);
    /* A shim passes the command on, to the launcher or to a compiler that comes by here. */
    int first = launch_is_compiler(base_of(program)) && !strstr(program, "/shims/")
                    ? first_argument(program, count, words)
                    : 0;
    if (!first)
        return;
    char *launcher = *entry + strlen(LAUNCH_VARIABLE "=");
    drop_variable(entry);
    if (!only_asks(words + first))
        launch(launcher, program, count - first, words + first);
}
