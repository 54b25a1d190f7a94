/* covey_scenario_check and covey_scenario_keys, which describe scenarios without a world. */
#include "runtime/base/os_locale.h"
#include "sim/scenario/keys.h"
#include "sim/world/world.h"

typedef struct text_args {
    char **text;
    const char *path;
    covey_format format;
    covey_options options;
} text_args;

static covey_status write_scenario(void *data, covey_error *error)
{
    const text_args *args = data;
    if (!args->path || (args->format != COVEY_FORMAT_YAML && args->format != COVEY_FORMAT_JSON))
        return covey_error_set(
            error, COVEY_ERROR_ARGUMENT,
            "checking a scenario needs its path, and YAML or JSON as the format");
    covey_scenario scenario;
    covey_status status = covey_scenario_read(
        &scenario, (covey_scenario_source){.path = args->path}, &args->options, error);
    if (status != COVEY_OK)
        return status;
    /* Only listing the metrics can show that `stop_when` names one. */
    status = covey_metrics_init(&(covey_metrics){0}, &scenario, &scenario.arena, error);
    if (status != COVEY_OK) {
        covey_scenario_clear(&scenario);
        return status;
    }
    covey_emitter writer = {.text.allocator = &args->options.allocator, .format = args->format};
    covey_section_write(&writer, &covey_top_section, &scenario, &scenario);
    covey_scenario_clear(&scenario);
    return covey_emitter_finish(&writer, args->text, error);
}

static covey_status write_keys(void *data, covey_error *error)
{
    const text_args *args = data;
    covey_emitter writer = {.text.allocator = &args->options.allocator};
    covey_section_document(&writer, &covey_top_section);
    covey_status status = covey_offers_document(&writer, &args->options, error);
    if (status != COVEY_OK) {
        covey_buffer_clear(&writer.text);
        return status;
    }
    return covey_emitter_finish(&writer, args->text, error);
}

static covey_status make_text(covey_status (*write)(void *data, covey_error *error), text_args args,
                              const covey_options *options, covey_error *error)
{
    if (!args.text)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "there is no place for the text");
    *args.text = NULL;
    covey_status status = covey_options_copy(&args.options, options, error);
    return status == COVEY_OK ? covey_with_c_locale(write, &args, error) : status;
}

covey_status covey_scenario_check(char **text, const char *scenario_path, covey_format format,
                                  const covey_options *options, covey_error *error)
{
    text_args args = {.text = text, .path = scenario_path, .format = format};
    return make_text(write_scenario, args, options, error);
}

covey_status covey_scenario_keys(char **text, const covey_options *options, covey_error *error)
{
    return make_text(write_keys, (text_args){.text = text}, options, error);
}
