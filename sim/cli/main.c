/* The entry point of the `covey` command. It finds the command that was named, and runs it or
 * prints its help. The commands reach a world only through the library's public headers. */
#include <stdio.h>
#include <string.h>

#include "sim/cli/commands.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/manual.h"

#define HELP_COLUMN 21

static exit_status print_version(void)
{
    printf("covey %s\n", covey_version());
    return STATUS_DONE;
}

static void print_commands(FILE *stream, const command *const *table, int width)
{
    for (; *table; table++)
        (void)fprintf(stream, "  %-*s%s\n", width, (*table)->name, (*table)->help);
}

static void print_overview(FILE *stream)
{
    (void)fprintf(stream, "Usage: covey COMMAND [ARGUMENT...]\n\n"
                          "Runs simulations in which every agent is an actor.\n\nCommands:\n");
    print_commands(stream, commands, 8);
    (void)fprintf(stream, "\n'covey COMMAND --help' lists a command's options, and "
                          "'covey --version' the version.\n");
}

static void print_subcommands(FILE *stream, const command *parent)
{
    (void)fprintf(stream, "Usage: covey %s %s\n\n%s.\n\nCommands:\n", parent->name, parent->usage,
                  parent->help);
    print_commands(stream, parent->subcommands, 15);
    (void)fprintf(stream, "\n'covey %s COMMAND --help' lists a command's options.\n", parent->name);
}

static exit_status print_help(const command *command)
{
    printf("Usage: covey %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage, command->help);
    for (const option *const *next = command->options; *next; next++) {
        const option *option = *next;
        int width = printf("  ");
        if (option->letter)
            width += printf("-%c, ", option->letter);
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        if (width >= HELP_COLUMN)
            width = printf("\n") - 1;
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
    printf("\nA file named - is standard input or output.\n"
           "Exit status: 0 done, 1 failed, 2 bad usage or input, 130 interrupted.\n");
    return STATUS_DONE;
}

static exit_status perform(const command *command, char **arguments)
{
    args args;
    exit_status status =
        args_parse(&args, command->name, command->operand, command->options, arguments);
    warnings_print_all(args.log);
    if (status == STATUS_DONE)
        status = args.help      ? print_help(command)
                 : args.version ? print_version()
                                : command->perform(&args);
    args_clear(&args);
    warnings_finish();
    return status;
}

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

/* Runs a command, or prints its help if the user wrote `covey help COMMAND`. */
static exit_status enter(const command *command, bool wants_help, char **arguments)
{
    return wants_help ? print_help(command) : perform(command, arguments);
}

static exit_status dispatch_subcommand(const command *parent, bool wants_help, char **arguments)
{
    const char *word = arguments[0];
    if (!word || asks_for_help(word)) {
        print_subcommands(word || wants_help ? stdout : stderr, parent);
        return word || wants_help ? STATUS_DONE : STATUS_BAD_INPUT;
    }
    if (strcmp(word, "--version") == 0)
        return print_version();
    for (const command *const *next = parent->subcommands; *next; next++)
        if (strcmp(strchr((*next)->name, ' ') + 1, word) == 0)
            return enter(*next, wants_help, arguments + 1);
    if (strchr(word, '.') && parent->subcommands[0])
        return report_error(STATUS_BAD_INPUT, "'%s' is not a command; did you mean 'covey %s %s'?",
                            word, parent->subcommands[0]->name, word);
    return report_error(STATUS_BAD_INPUT, "'%s %s' is not a command; see 'covey %s --help'",
                        parent->name, word, parent->name);
}

static exit_status dispatch(char **arguments)
{
    const char *name = arguments[0];
    if (!name) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(name, "--version") == 0)
        return print_version();
    if (strcmp(name, "--manual") == 0)
        return print_manual();
    if (strcmp(name, "--completion") == 0)
        return print_completion();
    bool wants_help = asks_for_help(name);
    if (wants_help && !arguments[1]) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    name = wants_help ? arguments[1] : name;
    for (const command *const *next = commands; *next; next++)
        if (strcmp((*next)->name, name) == 0)
            return ((*next)->subcommands ? dispatch_subcommand : enter)(*next, wants_help,
                                                                        arguments + 1 + wants_help);
    if (strchr(name, '.'))
        return report_error(STATUS_BAD_INPUT, "'%s' is not a command; did you mean 'covey run %s'?",
                            name, name);
    return report_error(STATUS_BAD_INPUT, "'%s' is not a command; see 'covey --help'", name);
}

int main(int count, char **arguments)
{
    streams_open();
    signals_install();
    return (int)streams_close(dispatch(arguments + (count > 0)));
}
