/* `covey trace info` and `covey trace recover`. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/commands.h"
#include "sim/cli/format/json_writer.h"
#include "sim/cli/format/number.h"
#include "sim/cli/trace/trace.h"
#include "sim/cli/warnings.h"

typedef struct inventory {
    const covey_trace_facts *facts;
    const covey_trace_channel *channels;
    size_t channel_count;
    uint64_t messages;
} inventory;

/* ---- For a program ---- */

static void add_whole(json_text *text, const char *key, uint64_t whole)
{
    json_text_key(text, key);
    json_text_whole(text, whole);
}

static void add_string(json_text *text, const char *key, const char *string)
{
    json_text_key(text, key);
    if (string)
        json_text_string(text, string);
    else
        json_text_raw(text, "null");
}

static void add_raw(json_text *text, const char *key, const char *raw)
{
    json_text_key(text, key);
    json_text_raw(text, raw);
}

static void add_span(json_text *text, const covey_trace_facts *facts)
{
    add_whole(text, "first_tick", facts->first_tick);
    add_whole(text, "ticks", facts->last_tick);
    json_text_key(text, "hash");
    json_text_hash(text, facts->last_hash);
}

static void add_lists(json_text *text, const inventory *all)
{
    const covey_trace_facts *facts = all->facts;
    add_raw(text, "overrides", "[");
    for (size_t i = 0; i < facts->override_count; i++) {
        json_text_raw(text, i ? "," : "");
        json_text_string(text, facts->overrides[i]);
    }
    json_text_raw(text, "]");
    add_raw(text, "plugins", "[");
    for (size_t i = 0; i < facts->plugin_count; i++) {
        json_text_raw(text, i ? ",{" : "{");
        add_string(text, "name", facts->plugins[i].name);
        json_text_key(text, "digest");
        json_text_hash(text, facts->plugins[i].digest);
        json_text_raw(text, "}");
    }
    json_text_raw(text, "]");
    add_raw(text, "files", "{");
    for (size_t i = 0; i < facts->file_count; i++)
        add_whole(text, facts->files[i].path, facts->files[i].size);
    json_text_raw(text, "}");
    add_raw(text, "types", "{");
    for (size_t i = 0; i < facts->type_count; i++)
        add_whole(text, facts->messages[i].name, facts->messages[i].count);
    json_text_raw(text, "}");
    add_raw(text, "channels", "{");
    for (size_t i = 0; i < all->channel_count; i++) {
        add_raw(text, all->channels[i].name, "{");
        add_whole(text, "records", all->channels[i].records);
        add_whole(text, "bytes", all->channels[i].bytes);
        json_text_raw(text, "}");
    }
    json_text_raw(text, "}");
}

static exit_status print_object(json_text *text)
{
    json_text_warnings(text);
    json_text_raw(text, "}\n");
    (void)fputs(json_text_view(text), stdout);
    bool has_failed = text->has_failed;
    json_text_release(text);
    return has_failed ? report_error(STATUS_FAILED, "out of memory") : STATUS_DONE;
}

static exit_status print_json(const inventory *all)
{
    const covey_trace_facts *facts = all->facts;
    json_text text = {0};
    json_text_raw(&text, "{");
    add_string(&text, "scenario", facts->files[0].path);
    add_span(&text, facts);
    add_raw(&text, "finished", facts->finished ? "true" : "false");
    add_string(&text, "failure", facts->failure);
    add_raw(&text, "realtime", facts->realtime ? "true" : "false");
    add_string(&text, "capture", facts->has_messages ? "messages" : "inputs");
    add_whole(&text, "format", facts->format);
    add_string(&text, "writer", facts->writer);
    add_whole(&text, "bytes", facts->size);
    add_whole(&text, "snapshots", facts->snapshots);
    add_whole(&text, "snapshot_every", facts->snapshot_every);
    add_whole(&text, "rollbacks", facts->rollbacks);
    add_whole(&text, "messages", all->messages);
    add_lists(&text, all);
    return print_object(&text);
}

/* ---- For a person ---- */

static void print_named(const char *label, const char *name)
{
    printf("%-11s", label);
    for (; *name; name++)
        putchar(printable(*name));
}

static void print_origin(const covey_trace_facts *facts)
{
    for (size_t i = 0; i < facts->file_count; i++) {
        print_named(i ? "file" : "scenario", facts->files[i].path);
        printf(" (%s byte%s)\n", format_grouped(facts->files[i].size).text,
               plural(facts->files[i].size));
    }
    for (size_t i = 0; i < facts->override_count; i++) {
        print_named("set", facts->overrides[i]);
        putchar('\n');
    }
    for (size_t i = 0; i < facts->plugin_count; i++) {
        print_named("plugin", facts->plugins[i].name);
        printf(" (digest %016" PRIx64 ")\n", facts->plugins[i].digest);
    }
}

static void print_text(const inventory *all)
{
    const covey_trace_facts *facts = all->facts;
    print_origin(facts);
    printf("ticks      %s to %s%s%s\n", format_grouped(facts->first_tick).text,
           format_grouped(facts->last_tick).text, facts->realtime ? ", in real time" : "",
           facts->finished ? "" : ", unfinished");
    printf("hash       %016" PRIx64 "\n", facts->last_hash);
    if (facts->failure)
        printf("failure    %s\n", facts->failure);
    printf("snapshots  %s, every %s tick%s\n", format_grouped(facts->snapshots).text,
           format_grouped(facts->snapshot_every).text, plural(facts->snapshot_every));
    if (facts->rollbacks)
        printf("rollbacks  %s\n", format_grouped(facts->rollbacks).text);
    printf("size       %s bytes, in format %" PRIu32 " by %s\n", format_grouped(facts->size).text,
           facts->format, facts->writer);
    printf("\n%-24s%16s%24s\n", "channel", "records", "uncompressed bytes");
    for (const covey_trace_channel *next = all->channels; next < all->channels + all->channel_count;
         next++)
        if (next->records)
            printf("%-24s%16s%24s\n", next->name, format_grouped(next->records).text,
                   format_grouped(next->bytes).text);
    printf("\n%-24s%16s\n", facts->has_messages ? "messages (captured)" : "messages",
           format_grouped(all->messages).text);
    for (size_t i = 0; i < facts->type_count; i++)
        printf("  %-22s%16s\n", facts->messages[i].name,
               format_grouped(facts->messages[i].count).text);
}

static exit_status describe(const args *args, covey_trace *trace)
{
    inventory all = {.facts = covey_trace_facts_of(trace)};
    covey_error error;
    if (covey_trace_check(trace, &all.channels, &all.channel_count, &error) != COVEY_OK)
        return report_library_error(&error);
    for (size_t i = 0; i < all.facts->type_count; i++)
        all.messages += all.facts->messages[i].count;
    if (args->json)
        return print_json(&all);
    if (!args->quiet)
        print_text(&all);
    return STATUS_DONE;
}

exit_status perform_trace_info(const args *args)
{
    covey_trace *trace;
    exit_status status = open_trace_file(args->trace, &trace);
    if (status == STATUS_DONE)
        status = describe(args, trace);
    covey_trace_close(trace);
    return status;
}

/* ---- Recovering ---- */

static exit_status print_recovery(const args *args, const covey_trace_facts *facts, FILE *stream)
{
    if (facts->damage)
        warning("%s; the rest is left out", facts->damage);
    if (args->json) {
        json_text text = {0};
        json_text_raw(&text, "{");
        add_span(&text, facts);
        add_string(&text, "damage", facts->damage);
        return print_object(&text);
    }
    if (!args->quiet)
        (void)fprintf(stream, "recovered ticks %s to %s\n", format_grouped(facts->first_tick).text,
                      format_grouped(facts->last_tick).text);
    return STATUS_DONE;
}

static exit_status recover(const args *args, const covey_trace *trace)
{
    output out = {.option = "--out", .path = args->out, .is_whole = true};
    exit_status status =
        outputs_open(&out, 1, (input_files){.args = args}, args->json ? "--json" : NULL);
    if (status != STATUS_DONE)
        return status;
    covey_error error;
    if (covey_trace_recover(trace, out.descriptor, out.path, &error) != COVEY_OK) {
        outputs_discard(&out, 1);
        return report_library_error(&error);
    }
    if (outputs_close(&out, 1, STATUS_DONE) != STATUS_DONE)
        return STATUS_FAILED;
    return print_recovery(args, covey_trace_facts_of(trace), out.is_standard ? stderr : stdout);
}

exit_status perform_trace_recover(const args *args)
{
    if (!args->trace || !args->out)
        return report_error(STATUS_BAD_INPUT, "trace recover needs a trace and a new file, as in "
                                              "'covey trace recover run.mcap --out whole.mcap'");
    if (strcmp(args->out, "-") == 0 && isatty(STDOUT_FILENO))
        return report_error(STATUS_BAD_INPUT, "a trace is not text; give --out a file, or a pipe");
    covey_trace_options options = {.struct_size = sizeof options, .salvage = true};
    covey_trace *trace;
    covey_error error;
    if (covey_trace_open(&trace, args->trace, &options, &error) != COVEY_OK)
        return report_library_error(&error);
    exit_status status = recover(args, trace);
    covey_trace_close(trace);
    return status;
}
