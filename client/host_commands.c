#include "host_commands.h"

#include "ask.h"
#include "base/machine.h"
#include "base/path.h"
#include "protocol/launch_wire.h"
#include "protocol/rpc.h"

#define DRIVER_QUESTIONS "-E -M -MM -### -fsyntax-only -dumpversion -dumpfullversion -dumpmachine -dumpspecs"
/* The next word is their value, and so neither an input nor a question. */
#define TAKE_A_WORD "-o -x -I -L -D -U -m -isystem -target --sysroot --plugin -Xlinker -Xassembler -Xclang -mllvm"

static bool is_question(enum host_tool tool, const char *word)
{
    return among(word, "--version --help -Wl,--version -Wl,--help") ||
           (tool == HOST_TOOL_DRIVER &&
            (among(word, DRIVER_QUESTIONS) || starts_with(word, "-print-") || starts_with(word, "--print-")));
}

bool host_command_builds(char *const *argv)
{
    enum host_tool tool = launch_host_tool(path_base(argv[0]));
    bool has_input = false;

    /* `ar t` lists an archive, and `ar p` prints it. */
    if (tool == HOST_TOOL_ARCHIVER && argv[1] && !starts_with(argv[1], "--") && strpbrk(argv[1], "tp"))
        return false;
    for (char *const *word = argv + 1; *word; word++) {
        if (is_question(tool, *word))
            return false;
        has_input = has_input || **word != '-' || equals(*word, "-");
        word += word[1] && among(*word, TAKE_A_WORD);
    }
    return has_input;
}

int host_commands_hand_over(const char *build, const json_t *commands, struct error *err)
{
    const char *host = getenv("PTXWATCH_HOST");

    for (size_t next = 0; next < json_array_size(commands);) {
        json_t *batch = json_array();

        for (size_t bytes = 0; next < json_array_size(commands) && bytes < RPC_MOST_MESSAGE_BYTES / 8; next++) {
            bytes += json_dumpb(json_array_get(commands, next), NULL, 0, JSON_COMPACT);
            json_array_append(batch, json_array_get(commands, next));
        }
        json_auto_t *stored =
            ask_quietly("exec.host_commands",
                        json_pack("{s:o,s:o,s:O,s:o}", "key", json_of_string(build), "host",
                                  json_of_string(host && host[0] ? host : machine_name()), "since",
                                  json_object_get(json_array_get(commands, 0), "started_at"), "commands", batch),
                        err);
        if (!stored)
            return err->code;
    }
    return 0;
}
