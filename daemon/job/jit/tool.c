#include "jit/tool.h"

#include "base/files.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/units.h"
#include "jit/calls.h"
#include "jit/markers.h"
#include "nvcc/command.h"
#include "protocol/launch_wire.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_FILE_BYTES (512 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* A replay leaves these out: a precompiled header would hide the cost, and be written among the user's files. */
#define PCH_OPTIONS "pch create-pch use-pch pch-dir pch-verbose pch-messages"
enum { INPUT_PTX = 2, INPUT_ANY = 10, FIRST_WITH_CACHE = 1209 };

static const char *const suffixes[] = {[1] = ".cubin", [INPUT_PTX] = ".ptx", ".ltoir", ".fatbin", ".o",
                                       ".a",           [INPUT_ANY] = ".obj"};

const char *tool_suffix_for(int type, const char *bytes)
{
    if (type == INPUT_ANY && strstr(bytes, ".version") && strstr(bytes, ".target"))
        return suffixes[INPUT_PTX];
    return type > 0 && type < INPUT_ANY && suffixes[type] ? suffixes[type] : suffixes[INPUT_ANY];
}

static int type_of(const char *path)
{
    int type = 1;

    while (type < INPUT_ANY && !equals(suffixes[type], path_suffix(path)))
        type++;
    return type;
}

struct tool {
    struct command command;
    struct calls calls;
    struct jit_message request, reply;
    const char *messages_path; /* where the log goes instead of stderr, or NULL */
    struct error err;
};

static void add_option(struct tool *tool, const char *option, const char *value)
{
    AUTO_FREE char *word = xformat("%s%s", option, value);

    jit_add_string(&tool->request, JIT_OPTION, word);
}

static void add_front_end_options(struct tool *tool, const char *list)
{
    AUTO_STRINGS struct strings options = {0};

    strings_add_split(&options, list, ',');
    VEC_EACH (option, &options) {
        if (starts_with(*option, "--error_output=")) /* It comes last. */
            tool->messages_path = strstr(list, *option) + strlen("--error_output=");
        else
            add_option(tool, "-Xcudafe=", *option);
    }
}

/* The source includes the header by its --header-name. The #line makes messages and line info give its path. */
static int add_header(struct tool *tool, const char *path)
{
    AUTO_TEXT struct text content = {0}, marked = {0};

    if (files_read(path, MOST_FILE_BYTES, &content, &tool->err) < 0)
        return tool->err.code;
    text_puts(&marked, "#line 1 \"");
    for (const char *at = path; *at; at++)
        text_printf(&marked, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    text_printf(&marked, "\"\n%s",
                content.data + (starts_with(content.data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    jit_add_string(&tool->request, JIT_HEADER, marked.data);
    return 0;
}

static int add_argument(struct tool *tool, const struct argument *argument)
{
    const struct command *command = &tool->command;
    const char *word = command->words.at[argument->first], *name = argument->name, *bare = word + strspn(word, "-");
    bool is_link = command->compiler == COMPILER_NVJITLINK;

    if (equals(name, "--header"))
        return add_header(tool, argument->value);
    if (among(name, "--header-name --name-expression"))
        jit_add_string(&tool->request, equals(name, "--header-name") ? JIT_HEADER_NAME : JIT_EXPRESSION,
                       argument->value);
    else if (equals(name, "-gencode") && strstr(argument->value, "code="))
        add_option(tool, "-arch=", strstr(argument->value, "code=") + strlen("code="));
    else if (equals(name, "-Xcicc"))
        add_front_end_options(tool, argument->value);
    else if (is_link && (starts_with(word, "--kernels-used") || equals(name, "-Ofc")))
        add_option(tool, name ? "-Ofast-compile=" : "", name ? argument->value : word + 1);
    else if (argument->role != ROLE_JIT && argument->role != ROLE_SOURCE && argument->role != ROLE_OBJECT &&
             !among(name, is_link ? "-o" : "-o -E -ptx -cubin -ltoir -Xcompiler") &&
             !bytes_among(bare, strcspn(bare, "="), PCH_OPTIONS))
        for (size_t i = 0; i < argument->count; i++)
            add_option(tool, command->words.at[argument->first + i], "");
    return 0;
}

/* Makes the call with one more file, or with none to complete a link. Gives the library's status. */
static int call_with(struct tool *tool, enum jit_call call, const char *path)
{
    AUTO_JIT struct jit_message request = {0};
    AUTO_TEXT struct text content = {0};
    const char *library = command_library(&tool->command);

    if (path && files_read(path, MOST_FILE_BYTES, &content, &tool->err) < 0)
        return tool->err.code;
    jit_add(&request, JIT_CALL, (int)call, library, strlen(library));
    jit_add_all(&request, &tool->request);
    jit_add_string(&request, JIT_NAME, path);
    if (path)
        jit_add(&request, JIT_SOURCE, type_of(path), content.data, content.length);
    jit_fini(&tool->reply);
    calls_perform(&tool->calls, &request, &tool->reply);
    const struct jit_field *status = jit_find(&tool->reply, JIT_STATUS);
    return status && status->number >= 0 ? status->number
                                         : error_set(&tool->err, -EINVAL, "%s can't make this call", library);
}

static int link_inputs(struct tool *tool)
{
    VEC_EACH (argument, &tool->command.arguments) {
        bool is_input = argument->role == ROLE_SOURCE || argument->role == ROLE_OBJECT;
        int status = is_input ? call_with(tool, JIT_LINK_ADD, argument->value) : 0;

        if (status != 0)
            return status;
    }
    return call_with(tool, JIT_LINK_COMPLETE, NULL);
}

/* NVRTC has no -E, but its front end has. It then reports a failure, with no error in the log. */
static int preprocess(struct tool *tool, const char *output)
{
    AUTO_TEXT struct text raw = {0}, unit = {0};
    int fd = memfd_create("unit", MFD_CLOEXEC); /* The options that are passed on can't hold every path. */
    AUTO_FREE char *path = xformat("/proc/self/fd/%d", fd);

    add_option(tool, "-Xcudafe=", "-E");
    add_option(tool, "-Xcudafe=--output=", path);
    if (call_with(tool, JIT_COMPILE, tool->command.sources.at[0]) < 0 ||
        files_read(path, MOST_FILE_BYTES, &raw, &tool->err) < 0)
        return tool->err.code;
    const char *log = jit_string(&tool->reply, JIT_LOG);
    if (!raw.length || (log && strstr(log, "detected in")))
        return 1;
    markers_rewrite(raw.data, &tool->command.include_folders, &unit);
    return files_write(output, unit.data, unit.length, &tool->err);
}

static int write_output(struct tool *tool, const char *path)
{
    static const enum jit_tag tags[] = {JIT_CUBIN, JIT_LTOIR, JIT_OPTIX_IR, JIT_PTX};

    for (size_t i = 0; i < COUNT(tags); i++) {
        const struct jit_field *output = jit_find(&tool->reply, tags[i]);

        if (output && output->length)
            return files_write(path, output->bytes, tags[i] == JIT_PTX ? strlen(output->bytes) : output->length,
                               &tool->err);
    }
    return 0;
}

static int run(struct tool *tool)
{
    const struct command *command = &tool->command;
    const char *output = command->outputs.count ? command->outputs.at[0] : NULL;
    bool is_link = command->compiler == COMPILER_NVJITLINK;

    if (is_link ? !command->sources.count && !command->objects.count : command->sources.count != 1)
        return error_set(&tool->err, -EINVAL, "name the file to compile, as `ptxwatch show` does for such a job");
    if (!calls_load(&tool->calls, command_library(command)))
        return error_set(&tool->err, -ENOENT, "cannot load the job's library: %s", dlerror());
    VEC_EACH (argument, &command->arguments)
        if (add_argument(tool, argument) < 0)
            return tool->err.code;
    if (calls_nvrtc_release(&tool->calls) >= FIRST_WITH_CACHE)
        add_option(tool, "-no-cache", "");
    if (output && equals(command->mode, "-E"))
        return preprocess(tool, output);
    int status = is_link ? link_inputs(tool) : call_with(tool, JIT_COMPILE, command->sources.at[0]);
    return status == 0 && output ? write_output(tool, output) : status;
}

int tool_main(char *const *argv)
{
    AUTO_FREE char *cwd = path_current();
    struct tool tool = {0};

    unsetenv(JIT_KEEPER_VARIABLE);
    unsetenv(LAUNCH_NOTES_VARIABLE);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    command_parse(&tool.command, argv, cwd);
    int status = run(&tool);
    const char *log = jit_string(&tool.reply, JIT_LOG);
    if (log && tool.messages_path)
        files_write(tool.messages_path, log, strlen(log), &tool.err);
    else if (log)
        fputs(log, stderr);
    if (status < 0)
        terminal_complain("%s", tool.err.message);
    fflush(NULL);
    _exit(status != 0); /* A leak check would blame us for the library's. */
}
