#include "ask.h"

static void print_options(const struct option_spec *specs)
{
    for (; specs && specs->name; specs++)
        printf(" --%s", specs->name);
}

/* The two shells share a `case` that sets $offered for the subcommand in $1. */
static void print_offers(void)
{
    puts("_ptxwatch_offers() {\n    case $1 in");
    for (const struct cli_command *const *command = cli_commands; *command; command++) {
        printf("    %s) offered='%s--help", (*command)->name, (*command)->has_no_json ? "" : "--json ");
        print_options((*command)->options);
        puts("' ;;");
    }
    fputs("    '') offered='nvcc ptxas", stdout);
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    print_options(cli_launcher_options);
    puts("' ;;\n    *) offered= ;;\n    esac\n"
         "    case $2 in\n"
         "    --metric) offered='time memory spills registers code error' ;;\n"
         "    --sort) offered='wall cpu memory registers spills code' ;;\n"
         "    --outcome) offered='ok error memory_limit time_limit cpu_limit crashed cancelled lost' ;;\n"
         "    --*-on) offered='local slurm' ;;\n"
         "    completion) offered='bash zsh' ;;\n"
         "    *) [[ -z $1 || $3 == -* ]] || offered= ;;\n"
         "    esac\n}");
}

static int run(const struct invocation *invocation)
{
    const char *shell = operand_at(invocation, 0);

    if (!equals(shell, "bash") && !equals(shell, "zsh"))
        return misuse("completion", "name the shell, bash or zsh");
    if (equals(shell, "zsh"))
        puts("#compdef ptxwatch");
    print_offers();
    if (equals(shell, "bash"))
        puts("_ptxwatch() {\n"
             "    local offered subcommand= word=${COMP_WORDS[COMP_CWORD]}\n"
             "    ((COMP_CWORD > 1)) && subcommand=${COMP_WORDS[1]}\n"
             "    _ptxwatch_offers \"$subcommand\" \"${COMP_WORDS[COMP_CWORD-1]}\" \"$word\"\n"
             "    mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$word\")\n"
             "}\n"
             "complete -o default -F _ptxwatch ptxwatch");
    else
        puts("_ptxwatch() {\n"
             "    local offered subcommand=\n"
             "    ((CURRENT > 2)) && subcommand=$words[2]\n"
             "    _ptxwatch_offers \"$subcommand\" \"$words[CURRENT-1]\" \"$words[CURRENT]\"\n"
             "    compadd -- ${=offered} || _files\n"
             "}\n"
             "if [[ $funcstack[1] == _ptxwatch ]]; then _ptxwatch; else compdef _ptxwatch ptxwatch; fi");
    return 0;
}

const struct cli_command cmd_completion = {
    .name = "completion",
    .synopsis = "(bash | zsh)",
    .summary = "print the script that completes ptxwatch's words in a shell",
    .most_operands = 1,
    .has_no_json = true,
    .run = run,
};
