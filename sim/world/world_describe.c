/* Text about scenarios, for which no world is needed. */
#include <covey/covey.h>

#include "sim/io/c_locale.h"
#include "sim/world/world_options.h"
#include "sim/plugin/roles.h"
#include "sim/scenario/keys.h"

typedef struct description {
    char **text;
    const char *path;
    covey_format format;
    covey_options options;
} description;

static covey_status write_scenario(void *task, covey_error *error)
{
    const description *asked = task;
    if (!asked->path || (asked->format != COVEY_FORMAT_YAML && asked->format != COVEY_FORMAT_JSON))
        return covey_error_set(
            error, COVEY_ERROR_ARGUMENT,
            "checking a scenario needs its path, and YAML or JSON as the format");
    covey_scenario scenario;
    covey_status status =
        covey_scenario_read(&scenario, (covey_origin){.path = asked->path}, &asked->options, error);
    if (status != COVEY_OK)
        return status;
    covey_writer writer = {.allocator = &asked->options.allocator, .format = asked->format};
    covey_section_write(&writer, &covey_top_section, &scenario, &scenario);
    covey_scenario_release(&scenario);
    return covey_writer_finish(&writer, asked->text, error);
}

static covey_status write_keys(void *task, covey_error *error)
{
    const description *asked = task;
    covey_writer writer = {.allocator = &asked->options.allocator};
    covey_section_document(&writer, &covey_top_section);
    covey_status status = covey_offers_document(&writer, &asked->options, error);
    if (status != COVEY_OK) {
        covey_release(writer.allocator, writer.text);
        return status;
    }
    return covey_writer_finish(&writer, asked->text, error);
}

static covey_status describe(covey_status (*write)(void *task, covey_error *error),
                             description asked, const covey_options *options, covey_error *error)
{
    if (!asked.text)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "there is no place for the text");
    *asked.text = NULL;
    covey_status status = covey_options_adopt(&asked.options, options, error);
    return status == COVEY_OK ? covey_with_standard_conventions(write, &asked, error) : status;
}

covey_status covey_scenario_check(char **text, const char *scenario_path, covey_format format,
                                  const covey_options *options, covey_error *error)
{
    description asked = {.text = text, .path = scenario_path, .format = format};
    return describe(write_scenario, asked, options, error);
}

covey_status covey_scenario_keys(char **text, const covey_options *options, covey_error *error)
{
    return describe(write_keys, (description){.text = text}, options, error);
}
