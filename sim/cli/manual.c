/* Generates the manual page, in roff, and the completion script. */
#include "sim/cli/manual.h"

#include <stdio.h>
#include <string.h>

#include "sim/cli/commands.h"

/* The date of the last change to the prose below. Using the date of the build would make builds
 * differ. */
#define MANUAL_DATE "2026-12-25"

static void for_each_command(const command *const *table, void (*visit)(const command *command))
{
    for (; *table; table++)
        if ((*table)->subcommands)
            for_each_command((*table)->subcommands, visit);
        else
            visit(*table);
}

/* ---- The manual page ---- */

static void print_escaped(const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i]; i++)
        if (text[i] == '-' || text[i] == '\\')
            printf("\\%c", text[i] == '-' ? '-' : 'e');
        else
            putchar(text[i]);
}

/* Breaks text into lines at spaces, as roff linters prefer. Each line starts with a zero-width
 * escape, since roff takes a leading dot for a request. */
static void print_prose(const char *text, const char *ending)
{
    const size_t width = 60;
    while (*text) {
        size_t length = strnlen(text, width);
        length += strcspn(text + length, " ");
        printf("\\&");
        print_escaped(text, length);
        text += length + strspn(text + length, " ");
        printf("%s\n", *text ? "" : ending);
    }
}

/* `usage` may have several lines, and each line after the first repeats the command's name. */
static void print_synopsis(const command *command)
{
    for (const char *line = command->usage; line;) {
        printf(".PP\n.B covey %s\n", command->name);
        print_escaped(line, strcspn(line, "\n"));
        putchar('\n');
        line = strchr(line, '\n');
        line = line ? strstr(line, command->name) : NULL;
        line = line ? line + strlen(command->name) + 1 : NULL;
    }
}

static void print_section(const command *command)
{
    printf(".SS covey %s\n", command->name);
    print_prose(command->help, ".");
    print_synopsis(command);
    for (const option *const *next = command->options; *next; next++) {
        const option *option = *next;
        if (!strcmp(option->name, "help") || !strcmp(option->name, "version"))
            continue;
        printf(".TP\n");
        if (option->letter)
            printf("\\fB\\-%c\\fR, ", option->letter);
        printf("\\fB\\-\\-");
        print_escaped(option->name, SIZE_MAX);
        printf("\\fR%s", option->value ? " \\fI" : "");
        print_escaped(option->value ? option->value : "", SIZE_MAX);
        printf("%s\n", option->value ? "\\fR" : "");
        print_prose(option->help, "");
    }
}

static const char manual_opening[] =
    ".SH NAME\n"
    "covey \\- run simulations in which every agent is an actor\n"
    ".SH SYNOPSIS\n"
    ".B covey\n.I COMMAND\n.RI [ ARGUMENT ...]\n.br\n"
    ".B covey\n\\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR |\n"
    "\\fB\\-\\-manual\\fR | \\fB\\-\\-completion\\fR\n"
    ".SH DESCRIPTION\n"
    "covey runs flocks, crowds and your own actors from a scenario in YAML.\n"
    "A run gives the same result to the bit on any number of threads.\n"
    ".B covey check \\-\\-keys\nlists the keys that a scenario may have.\n"
    ".PP\n"
    "Results go to standard output, and progress and errors to standard error.\n"
    "A file named \\- is standard input or output.\n"
    "Every command takes \\fB\\-\\-help\\fR and \\fB\\-\\-version\\fR.\n"
    ".B covey \\-\\-manual\nprints this page, and\n"
    ".B covey \\-\\-completion\na completion script for bash.\n"
    ".SH COMMANDS\n";

static const char manual_ending[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B COVEY_SIMD\nscalar, avx2 or avx512: the kernel to use, instead of the widest.\n"
    ".TP\n.B TMPDIR\nWhere a long trace's index, and a trace read from a pipe, are kept.\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone.\n"
    ".TP\n.B 1\nThe run failed, an output could not be written, or a comparison differed.\n"
    ".TP\n.B 2\nBad usage or input.\n"
    ".TP\n.B 130\nInterrupted, with the outputs closed and valid.\n"
    ".SH EXAMPLES\n"
    "Record a run, and check that it replays on one thread:\n"
    ".PP\n.nf\n.RS\n"
    "echo \\(aqgroups: {birds: {count: 1000}}\\(aq >flock.yaml\n"
    "covey run flock.yaml \\-\\-trace flock.mcap\n"
    "covey replay flock.mcap \\-\\-threads 1\n"
    ".RE\n.fi\n"
    ".SH SEE ALSO\n"
    "The full manual and the examples are installed in share/doc/covey.\n";

exit_status print_manual(void)
{
    printf(".TH COVEY 1 " MANUAL_DATE " \"covey %s\" \"User Commands\"\n%s", covey_version(),
           manual_opening);
    for_each_command(commands, print_section);
    printf("%s", manual_ending);
    return STATUS_DONE;
}

/* ---- Completion ---- */

static void print_names(const command *const *table)
{
    for (; *table; table++) {
        const char *space = strchr((*table)->name, ' ');
        printf("%s ", space ? space + 1 : (*table)->name);
    }
}

static void print_options(const command *command)
{
    printf("        '%s'*)\n            words='", command->name);
    for (const option *const *option = command->options; *option; option++)
        printf("--%s ", (*option)->name);
    printf("'\n            case $option in\n");
    for (const option *const *option = command->options; *option; option++)
        if ((*option)->value)
            printf("            --%s) value='%s' ;;\n", (*option)->name, (*option)->value);
    printf("            esac\n            ;;\n");
}

static const char completion_opening[] =
    "# Completion for covey in bash, made by 'covey --completion'.\n"
    "# shellcheck shell=bash\n"
    "_covey() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local before=${COMP_WORDS[*]:1:COMP_CWORD-1} words='' value=FILE\n"
    "    # bash cuts --option=value into three words.\n"
    "    [[ $word != = ]] || word=''\n"
    "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    case ${before#help } in\n";

static const char completion_ending[] =
    "    esac\n"
    "    COMPREPLY=()\n"
    "    if [[ $value == COMMAND || $word == -* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "    elif [[ $value == *'|'* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"${value//|/ }\" -- \"$word\")\n"
    "    elif [[ $value == FILE* || $value == FOLDER || $value == TRACE ]]; then\n"
    "        compopt -o filenames 2>/dev/null\n"
    "        mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n"
    "    fi\n"
    "}\n"
    "complete -F _covey covey\n";

exit_status print_completion(void)
{
    printf("%s        '' | help) value=COMMAND words='", completion_opening);
    print_names(commands);
    printf("help --help --version' ;;\n");
    for (const command *const *next = commands; *next; next++)
        if ((*next)->subcommands) {
            printf("        %s) value=COMMAND words='", (*next)->name);
            print_names((*next)->subcommands);
            printf("--help' ;;\n");
        }
    for_each_command(commands, print_options);
    printf("%s", completion_ending);
    return STATUS_DONE;
}
