/* Collects the command's warnings and the library's, prints them, and limits their number. */
#include "sim/cli/common/warnings.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/base/os.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/progress.h"

#define MAX_SIMILAR 10
#define NUMBER_CHARACTERS "0123456789.-"

static covey_mutex lock = COVEY_MUTEX_INIT;
static warning_list all, *copy;
static atomic_bool prints_all, mutes_worlds;

static bool differ_only_in_numbers(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, NUMBER_CHARACTERS);
        other += strspn(other, NUMBER_CHARACTERS);
        if (*one != *other || !*one)
            return *one == *other;
    }
}

/* Adds a line to a list. Returns false if the list has the line already, or omits it. */
static bool add(warning_list *list, const char *line)
{
    size_t similar = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->lines[i], line) == 0)
            return false;
        similar += differ_only_in_numbers(list->lines[i], line);
    }
    if (similar == MAX_SIMILAR || list->count == MAX_WARNINGS) {
        list->omitted++;
        return false;
    }
    (void)snprintf(list->lines[list->count++], WARNING_SIZE, "%s", line);
    return true;
}

static void print_line(const char *level, const char *line)
{
    progress_clear();
    report_error(STATUS_DONE, "%s%s", level, line);
}

void warning(const char *format, ...)
{
    char line[WARNING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);

    covey_mutex_lock(&lock);
    if (add(&all, line) || prints_all)
        print_line("warning: ", line);
    if (copy)
        add(copy, line);
    covey_mutex_unlock(&lock);
}

/* A line at COVEY_LOG_ERROR is ignored, because the command reports the failed step itself. */
static void write_log(void *user, covey_log_level level, const char *line)
{
    (void)user;
    if (mutes_worlds)
        return;
    if (level == COVEY_LOG_WARNING) {
        warning("%s", line);
    } else if (level == COVEY_LOG_INFO && prints_all) {
        char text[WARNING_SIZE];
        (void)snprintf(text, sizeof text, "%s", line);
        print_line("", make_printable(text));
    }
}

covey_log warnings_log(void)
{
    return (covey_log){.write = write_log};
}

void warnings_print_all(bool is_on)
{
    prints_all = is_on;
}

void warnings_mute_worlds(bool is_on)
{
    mutes_worlds = is_on;
}

void warnings_copy_to(warning_list *list)
{
    covey_mutex_lock(&lock);
    copy = list;
    covey_mutex_unlock(&lock);
}

exit_status print_json_result(FILE *stream, covey_json *json)
{
    json->is_spaced = true;
    covey_mutex_lock(&lock);
    covey_json_begin_array(json, "warnings");
    for (size_t i = 0; i < all.count; i++)
        covey_json_string(json, NULL, all.lines[i]);
    covey_json_end(json);
    covey_json_whole(json, "warnings_omitted", all.omitted);
    covey_mutex_unlock(&lock);
    covey_json_end(json);

    const char *text = covey_buffer_text(&json->text);
    if (text)
        (void)fprintf(stream, "%s\n", text);
    exit_status status = text ? STATUS_DONE : report_error(STATUS_FAILED, "out of memory");
    covey_json_clear(json);
    return status;
}

void warnings_finish(void)
{
    if (all.omitted && !prints_all)
        report_error(STATUS_DONE, "warning: %s more warning%s not shown; --log prints them all",
                     format_grouped(all.omitted).text, all.omitted == 1 ? " is" : "s are");
}
