/* Parses the values of options, and then whole command lines. */
#include "sim/cli/common/args.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/common/warnings.h"
#include "sim/io/number.h"

/* ---- Values ---- */

static void *member_of(args *args, const option *option)
{
    return (char *)args + option->offset;
}

exit_status take_flag(args *args, const option *option, const char *value)
{
    (void)value;
    *(bool *)member_of(args, option) = true;
    return STATUS_DONE;
}

exit_status take_string(args *args, const option *option, const char *value)
{
    *(const char **)member_of(args, option) = value;
    return STATUS_DONE;
}

exit_status take_override(args *args, const option *option, const char *value)
{
    (void)option;
    args->overrides[args->override_count++] = value;
    return STATUS_DONE;
}

/* Reads 100000, 100_000 or 1e5. A scenario accepts more forms of number than an option. */
static bool read_whole(const char *text, uint64_t *whole)
{
    return text[0] != '+' && !text[strspn(text, "0123456789_eE+")] && covey_whole_read(text, whole);
}

exit_status take_whole(args *args, const option *option, const char *value)
{
    uint64_t whole = 0;
    if (!read_whole(value, &whole) || whole < option->low || whole > option->high)
        return report_error(STATUS_BAD_INPUT,
                            "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                            option->name, option->low, option->high, value);
    *(whole_arg *)member_of(args, option) = (whole_arg){true, whole};
    return STATUS_DONE;
}

exit_status take_rate(args *args, const option *option, const char *value)
{
    const double slowest = 0.001;
    char *end = NULL;
    double rate = strtod(value, &end);
    if (*end || !(rate >= slowest && rate <= (double)option->high))
        return report_error(STATUS_BAD_INPUT,
                            "--%s must be a number from %g to %" PRIu64 ", not '%s'", option->name,
                            slowest, option->high, value);
    *(double *)member_of(args, option) = rate;
    return STATUS_DONE;
}

static exit_status add_number(number_list *list, double number)
{
    if (!covey_reserve(NULL, &list->items, &list->capacity, list->count + 1, sizeof number))
        return report_error(STATUS_FAILED, "out of memory");
    list->items[list->count++] = number;
    return STATUS_DONE;
}

exit_status take_number(args *args, const option *option, const char *value)
{
    char *end = NULL;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= 0 && number <= (double)option->high))
        return report_error(STATUS_BAD_INPUT,
                            "--%s must be a number from 0 to %" PRIu64 ", not '%s'", option->name,
                            option->high, value);
    number_list *list = member_of(args, option);
    list->count = 0;
    return add_number(list, number);
}

exit_status take_numbers(args *args, const option *option, const char *value)
{
    number_list *list = member_of(args, option);
    for (const char *next = value;;) {
        char *end = NULL;
        double number = strtod(next, &end);
        if (end == next || (*end && *end != ',') || !isfinite(number) ||
            list->count == option->high)
            return report_error(STATUS_BAD_INPUT,
                                "--%s must be up to %" PRIu64 " numbers, as in --%s 0,-1, not '%s'",
                                option->name, option->high, option->name, value);
        exit_status status = add_number(list, number);
        if (status != STATUS_DONE || !*end)
            return status;
        next = end + 1;
    }
}

exit_status take_neighbours(args *args, const option *option, const char *value)
{
    if (strcmp(value, "4") != 0 && strcmp(value, "8") != 0)
        return report_error(STATUS_BAD_INPUT, "--%s must be 4 or 8, not '%s'", option->name, value);
    return take_whole(args, option, value);
}

/* Reads a coordinate and the spaces around it. Returns the text that follows, or NULL. */
static const char *read_coordinate(const char *text, int64_t *coordinate)
{
    text += strspn(text, " ");
    bool is_negative = *text == '-';
    uint64_t size = 0;
    text = covey_digits_read(text + is_negative, &size);
    *coordinate = (int64_t)(size < INT32_MAX ? size : INT32_MAX) * (is_negative ? -1 : 1);
    return text ? text + strspn(text, " ") : NULL;
}

static exit_status read_cell(const option *option, const char *value, cell_arg *cell)
{
    cell->text = value;
    const char *text = read_coordinate(value, &cell->x);
    text = text && *text == ',' ? read_coordinate(text + 1, &cell->y) : NULL;
    if (!text || *text)
        return report_error(STATUS_BAD_INPUT,
                            "--%s must be a cell's column and row, as in --%s 3,4, not '%s'",
                            option->name, option->name, value);
    return STATUS_DONE;
}

exit_status take_cell(args *args, const option *option, const char *value)
{
    return read_cell(option, value, member_of(args, option));
}

exit_status take_goal(args *args, const option *option, const char *value)
{
    return read_cell(option, value, &args->goals[args->goal_count++]);
}

exit_status take_repeated(args *args, const option *option, const char *value)
{
    string_list *list = member_of(args, option);
    if (!covey_reserve(NULL, &list->items, &list->capacity, list->count + 1, sizeof value))
        return report_error(STATUS_FAILED, "out of memory");
    list->items[list->count++] = value;
    return STATUS_DONE;
}

exit_status take_file(args *args, const option *option, const char *value)
{
    args->scenario = args->scenario ? args->scenario : value;
    return take_repeated(args, option, value);
}

exit_status take_shard(args *args, const option *option, const char *value)
{
    shard *shard = member_of(args, option);
    const char *text = covey_digits_read(value, &shard->index);
    text = text && *text == '/' ? covey_digits_read(text + 1, &shard->count) : NULL;
    if (!text || *text || shard->index >= shard->count || shard->count > option->high)
        return report_error(STATUS_BAD_INPUT,
                            "--%s must be I/N with I from 0 to N - 1, as in --%s 0/4, not '%s'",
                            option->name, option->name, value);
    return STATUS_DONE;
}

/* ---- Arguments ---- */

typedef struct parser {
    args *args;
    const char *command;
    const option *operand;
    const option *const *options;
    char **next;
} parser;

static bool option_matches(const option *option, const char *argument, size_t length)
{
    if (argument[1] != '-')
        return length == 2 && argument[1] == option->letter;
    return length - 2 == strlen(option->name) &&
           memcmp(argument + 2, option->name, length - 2) == 0;
}

/* Reports an unknown option, and suggests the nearest name if there is one. */
static exit_status refuse_option(const parser *parser, const char *argument, size_t length)
{
    covey_short_string name = covey_short_printf("%.*s", (int)length, argument);
    covey_suggestion suggestion = {.word = name.text};
    for (const option *const *option = parser->options; *option; option++)
        covey_suggestion_add(&suggestion, (*option)->name);
    if (suggestion.nearest)
        return report_error(STATUS_BAD_INPUT, "%s has no option %.*s; did you mean --%s?",
                            parser->command, (int)length, argument, suggestion.nearest);
    return report_error(STATUS_BAD_INPUT, "%s has no option %.*s; see 'covey %s --help'",
                        parser->command, (int)length, argument, parser->command);
}

static exit_status take_value(parser *parser, const option *option, const char *value)
{
    if (!option->value && value)
        return report_error(STATUS_BAD_INPUT, "--%s takes no value", option->name);
    if (option->value && !value && *parser->next && strncmp(*parser->next, "--", 2) != 0)
        value = *parser->next++;
    if (option->value && (!value || !*value))
        return report_error(STATUS_BAD_INPUT, "--%s needs a value, as in --%s %s", option->name,
                            option->name, option->value);
    return option->take(parser->args, option, value);
}

static exit_status take_option(parser *parser, const char *argument)
{
    size_t length = strcspn(argument, "=");
    for (const option *const *option = parser->options; *option; option++)
        if (option_matches(*option, argument, length))
            return take_value(parser, *option, argument[length] ? argument + length + 1 : NULL);
    return refuse_option(parser, argument, length);
}

static exit_status take_operand(parser *parser, const char *argument)
{
    if (parser->operand->take)
        return parser->operand->take(parser->args, parser->operand, argument);
    const char **operand = member_of(parser->args, parser->operand);
    const char *hint = strchr(argument, '=') ? "; each KEY=VALUE needs its own --set"
                       : parser->args->goal_count && strchr(argument, ',')
                           ? "; each X,Y needs its own --goal"
                           : "";
    if (*operand)
        return report_error(STATUS_BAD_INPUT, "%s takes one %s, but was given '%s' and '%s'%s",
                            parser->command, parser->operand->name, *operand, argument, hint);
    *operand = argument;
    return STATUS_DONE;
}

static void add_override(args *args, const char *key, whole_arg number, char *text, size_t size)
{
    if (number.given) {
        (void)snprintf(text, size, "%s=%" PRIu64, key, number.value);
        args->overrides[args->override_count++] = text;
    }
}

exit_status args_parse(args *args, const char *command, const option *operand,
                       const option *const *options, char **arguments)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    *args = (struct args){.overrides = calloc(count + 1, sizeof(char *)),
                          .goals = calloc(count + 1, sizeof(cell_arg)),
                          .every.value = 1,
                          .neighbours.value = 8};
    if (!args->overrides || !args->goals)
        return report_error(STATUS_FAILED, "out of memory");

    parser parser = {args, command, operand, options, arguments};
    exit_status status = STATUS_DONE;
    for (bool has_options = true; *parser.next && status == STATUS_DONE;) {
        const char *argument = *parser.next++;
        if (has_options && strcmp(argument, "--") == 0)
            has_options = false;
        else if (has_options && argument[0] == '-' && argument[1])
            status = take_option(&parser, argument);
        else
            status = take_operand(&parser, argument);
    }
    add_override(args, "seed", args->seed, args->seed_override, sizeof args->seed_override);
    add_override(args, "ticks", args->ticks, args->ticks_override, sizeof args->ticks_override);
    return status;
}

void args_clear(args *args)
{
    free(args->overrides);
    free(args->goals);
    covey_release(NULL, args->offers);
    covey_release(NULL, args->offer_digests);
    covey_release(NULL, args->plugin_infos);
    covey_release(NULL, args->plugins.items);
    covey_release(NULL, args->varied.items);
    covey_release(NULL, args->files.items);
    covey_release(NULL, args->open_above.items);
    covey_release(NULL, args->open_values.items);
}

/* ---- Opening a world ---- */

covey_options args_world_options(const args *args)
{
    return (covey_options){.struct_size = sizeof(covey_options),
                           .threads = (uint32_t)args->threads.value,
                           .overrides = args->overrides,
                           .override_count = args->override_count,
                           .realtime = args->realtime > 0,
                           .log = warnings_log(),
                           .offers = args->offers,
                           .offer_count = args->offer_count,
                           .plugins = args->plugin_infos,
                           .plugin_count = args->plugins.count};
}

exit_status args_open_world(const args *args, covey_world **world)
{
    covey_options options = args_world_options(args);
    covey_error error;
    covey_status status = covey_world_open(world, args->scenario, &options, &error);
    return status == COVEY_OK ? STATUS_DONE : report_library_error(&error);
}
