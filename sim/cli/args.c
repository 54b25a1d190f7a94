#include "sim/cli/args.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/warnings.h"

/* ---- Values ---- */

static void *field_of(request *request, const option *option)
{
    return (char *)request + option->offset;
}

exit_status take_flag(request *request, const option *option, const char *value)
{
    (void)value;
    *(bool *)field_of(request, option) = true;
    return STATUS_DONE;
}

exit_status take_path(request *request, const option *option, const char *value)
{
    *(const char **)field_of(request, option) = value;
    return STATUS_DONE;
}

exit_status take_override(request *request, const option *option, const char *value)
{
    (void)option;
    request->overrides[request->override_count++] = value;
    return STATUS_DONE;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* The text after a run of digits, or NULL if there are none or too many. */
static const char *read_digits(const char *text, uint64_t *whole)
{
    if (!is_digit(*text))
        return NULL;
    for (*whole = 0; is_digit(*text); text += text[1] == '_' && is_digit(text[2]) ? 2 : 1) {
        unsigned digit = (unsigned)(*text - '0');
        if (*whole > (UINT64_MAX - digit) / 10)
            return NULL;
        *whole = *whole * 10 + digit;
    }
    return text;
}

/* 100000, 100_000 or 1e5. */
static bool read_whole(const char *text, uint64_t *whole)
{
    uint64_t exponent = 0;
    text = read_digits(text, whole);
    if (text && (*text == 'e' || *text == 'E'))
        text = read_digits(text + (text[1] == '+' ? 2 : 1), &exponent);
    if (!text || *text)
        return false;
    for (; exponent > 0 && *whole > 0; exponent--) {
        if (*whole > UINT64_MAX / 10)
            return false;
        *whole *= 10;
    }
    return true;
}

exit_status take_whole(request *request, const option *option, const char *value)
{
    uint64_t whole = 0;
    if (!read_whole(value, &whole) || whole < option->low || whole > option->high)
        return complain(STATUS_BAD_INPUT,
                        "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        option->name, option->low, option->high, value);
    *(whole_number *)field_of(request, option) = (whole_number){true, whole};
    return STATUS_DONE;
}

exit_status take_rate(request *request, const option *option, const char *value)
{
    const double slowest = 0.001;
    char *end = NULL;
    double rate = strtod(value, &end);
    if (*end || !(rate >= slowest && rate <= (double)option->high))
        return complain(STATUS_BAD_INPUT, "--%s must be a number from %g to %" PRIu64 ", not '%s'",
                        option->name, slowest, option->high, value);
    *(double *)field_of(request, option) = rate;
    return STATUS_DONE;
}

static exit_status add_number(numbers *list, double number)
{
    if (!covey_reserve(NULL, &list->items, &list->capacity, list->count + 1, sizeof number))
        return complain(STATUS_FAILED, "out of memory");
    list->items[list->count++] = number;
    return STATUS_DONE;
}

exit_status take_number(request *request, const option *option, const char *value)
{
    char *end = NULL;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= 0 && number <= (double)option->high))
        return complain(STATUS_BAD_INPUT, "--%s must be a number from 0 to %" PRIu64 ", not '%s'",
                        option->name, option->high, value);
    numbers *list = field_of(request, option);
    list->count = 0;
    return add_number(list, number);
}

exit_status take_numbers(request *request, const option *option, const char *value)
{
    numbers *list = field_of(request, option);
    for (const char *next = value;;) {
        char *end = NULL;
        double number = strtod(next, &end);
        if (end == next || (*end && *end != ',') || !isfinite(number) ||
            list->count == option->high)
            return complain(STATUS_BAD_INPUT,
                            "--%s must be up to %" PRIu64 " numbers, as in --%s 0,-1, not '%s'",
                            option->name, option->high, option->name, value);
        exit_status status = add_number(list, number);
        if (status != STATUS_DONE || !*end)
            return status;
        next = end + 1;
    }
}

exit_status take_neighbours(request *request, const option *option, const char *value)
{
    if (strcmp(value, "4") != 0 && strcmp(value, "8") != 0)
        return complain(STATUS_BAD_INPUT, "--%s must be 4 or 8, not '%s'", option->name, value);
    return take_whole(request, option, value);
}

/* The text after a coordinate and the spaces around it, or NULL. */
static const char *read_coordinate(const char *text, int64_t *coordinate)
{
    text += strspn(text, " ");
    bool is_negative = *text == '-';
    uint64_t size = 0;
    text = read_digits(text + is_negative, &size);
    *coordinate = (int64_t)(size < INT32_MAX ? size : INT32_MAX) * (is_negative ? -1 : 1);
    return text ? text + strspn(text, " ") : NULL;
}

static exit_status read_place(const option *option, const char *value, place *place)
{
    place->text = value;
    const char *text = read_coordinate(value, &place->x);
    text = text && *text == ',' ? read_coordinate(text + 1, &place->y) : NULL;
    if (!text || *text)
        return complain(STATUS_BAD_INPUT,
                        "--%s must be a cell's column and row, as in --%s 3,4, not '%s'",
                        option->name, option->name, value);
    return STATUS_DONE;
}

exit_status take_place(request *request, const option *option, const char *value)
{
    return read_place(option, value, field_of(request, option));
}

exit_status take_goal(request *request, const option *option, const char *value)
{
    return read_place(option, value, &request->goals[request->goal_count++]);
}

exit_status take_word(request *request, const option *option, const char *value)
{
    words *words = field_of(request, option);
    if (!covey_reserve(NULL, &words->items, &words->capacity, words->count + 1, sizeof value))
        return complain(STATUS_FAILED, "out of memory");
    words->items[words->count++] = value;
    return STATUS_DONE;
}

exit_status take_file(request *request, const option *option, const char *value)
{
    request->scenario = request->scenario ? request->scenario : value;
    return take_word(request, option, value);
}

exit_status take_shard(request *request, const option *option, const char *value)
{
    shard *shard = field_of(request, option);
    const char *text = read_digits(value, &shard->index);
    text = text && *text == '/' ? read_digits(text + 1, &shard->count) : NULL;
    if (!text || *text || shard->index >= shard->count || shard->count > option->high)
        return complain(STATUS_BAD_INPUT,
                        "--%s must be I/N with I from 0 to N - 1, as in --%s 0/4, not '%s'",
                        option->name, option->name, value);
    return STATUS_DONE;
}

/* ---- Arguments ---- */

typedef struct parser {
    request *request;
    const char *command;
    const option *operand;
    const option *const *options;
    char **next;
} parser;

static bool is_written_as(const option *option, const char *argument, size_t length)
{
    if (argument[1] != '-')
        return length == 2 && argument[1] == option->letter;
    return length - 2 == strlen(option->name) &&
           memcmp(argument + 2, option->name, length - 2) == 0;
}

/* Slips in an option's name are mostly near its end, so the longest shared start finds it. */
static exit_status refuse_option(const parser *parser, const char *argument, size_t length)
{
    const char *name = argument + strspn(argument, "-"), *nearest = NULL;
    size_t longest = 2;
    for (const option *const *option = parser->options; *option; option++) {
        size_t shared = 0;
        while (name[shared] && name[shared] == (*option)->name[shared])
            shared++;
        if (shared > longest) {
            longest = shared;
            nearest = (*option)->name;
        }
    }
    if (nearest)
        return complain(STATUS_BAD_INPUT, "%s has no option %.*s; did you mean --%s?",
                        parser->command, (int)length, argument, nearest);
    return complain(STATUS_BAD_INPUT, "%s has no option %.*s; see 'covey %s --help'",
                    parser->command, (int)length, argument, parser->command);
}

static exit_status take_value(parser *parser, const option *option, const char *value)
{
    if (!option->value && value)
        return complain(STATUS_BAD_INPUT, "--%s takes no value", option->name);
    if (option->value && !value && *parser->next && strncmp(*parser->next, "--", 2) != 0)
        value = *parser->next++;
    if (option->value && (!value || !*value))
        return complain(STATUS_BAD_INPUT, "--%s needs a value, as in --%s %s", option->name,
                        option->name, option->value);
    return option->take(parser->request, option, value);
}

static exit_status take_option(parser *parser, const char *argument)
{
    size_t length = strcspn(argument, "=");
    for (const option *const *option = parser->options; *option; option++)
        if (is_written_as(*option, argument, length))
            return take_value(parser, *option, argument[length] ? argument + length + 1 : NULL);
    return refuse_option(parser, argument, length);
}

static exit_status take_operand(parser *parser, const char *argument)
{
    if (parser->operand->take)
        return parser->operand->take(parser->request, parser->operand, argument);
    const char **operand = field_of(parser->request, parser->operand);
    const char *hint = strchr(argument, '=') ? "; each KEY=VALUE needs its own --set"
                       : parser->request->goal_count && strchr(argument, ',')
                           ? "; each X,Y needs its own --goal"
                           : "";
    if (*operand)
        return complain(STATUS_BAD_INPUT, "%s takes one %s, but was given '%s' and '%s'%s",
                        parser->command, parser->operand->name, *operand, argument, hint);
    *operand = argument;
    return STATUS_DONE;
}

static void override_with(request *request, const char *key, whole_number number, char *text,
                          size_t size)
{
    if (number.given) {
        (void)snprintf(text, size, "%s=%" PRIu64, key, number.value);
        request->overrides[request->override_count++] = text;
    }
}

exit_status request_parse(request *request, const char *command, const option *operand,
                          const option *const *options, char **arguments)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    *request = (struct request){.overrides = calloc(count + 1, sizeof(char *)),
                                .goals = calloc(count + 1, sizeof(place)),
                                .every.value = 1,
                                .neighbours.value = 8};
    if (!request->overrides || !request->goals)
        return complain(STATUS_FAILED, "out of memory");

    parser parser = {request, command, operand, options, arguments};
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
    override_with(request, "seed", request->seed, request->seed_override,
                  sizeof request->seed_override);
    override_with(request, "ticks", request->ticks, request->ticks_override,
                  sizeof request->ticks_override);
    return status;
}

void request_release(request *request)
{
    free(request->overrides);
    free(request->goals);
    covey_release(NULL, request->offers);
    covey_release(NULL, request->offer_digests);
    covey_release(NULL, request->plugin_infos);
    covey_release(NULL, request->plugins.items);
    covey_release(NULL, request->varied.items);
    covey_release(NULL, request->files.items);
    covey_release(NULL, request->open_above.items);
    covey_release(NULL, request->open_values.items);
}

covey_options request_options(const request *request)
{
    return (covey_options){.struct_size = sizeof(covey_options),
                           .threads = (uint32_t)request->threads.value,
                           .overrides = request->overrides,
                           .override_count = request->override_count,
                           .realtime = request->realtime > 0,
                           .log = warnings_log(),
                           .offers = request->offers,
                           .offer_count = request->offer_count,
                           .plugins = request->plugin_infos,
                           .plugin_count = request->plugins.count};
}

exit_status request_open_world(const request *request, covey_world **world)
{
    covey_options options = request_options(request);
    covey_error error;
    covey_status status = covey_world_open(world, request->scenario, &options, &error);
    return status == COVEY_OK ? STATUS_DONE : complain_of(&error);
}
