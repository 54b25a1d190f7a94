#include "sim/cli/trace/diff_finding.h"

#include <inttypes.h>

#include "sim/cli/format/number_figure.h"
#include "sim/cli/format/number_printable.h"

void finding_print(finding *self, FILE *stream, const char *lead, const char *const names[2])
{
    if (!self->is_made)
        return;
    (void)fprintf(stream, "%sat tick %" PRIu64 ", %s %s%s%s%.300s in %s, and %.300s in %s", lead,
                  self->tick, make_printable(self->place), *self->field ? "has " : "is ",
                  make_printable(self->field), *self->field ? " = " : "",
                  json_text_view(&self->values[0]), names[0], json_text_view(&self->values[1]),
                  names[1]);
    if (self->others)
        (void)fprintf(stream, "; %s other record%s differ%s too", grouped(self->others).text,
                      plural(self->others), self->others == 1 ? "s" : "");
    (void)fputc('\n', stream);
}

void finding_put(finding *self, json_text *text)
{
    if (!self->is_made) {
        json_text_raw(text, "null");
        return;
    }
    json_text_raw(text, "{\"tick\":");
    json_text_whole(text, self->tick);
    json_text_key(text, "actor");
    json_text_string(text, self->actor);
    json_text_key(text, "place");
    json_text_string(text, self->place);
    json_text_key(text, "field");
    json_text_string(text, self->field);
    for (int side = 0; side < 2; side++) {
        json_text_key(text, side ? "b" : "a");
        json_text_raw(text, json_text_view(&self->values[side]));
        text->has_failed |= self->values[side].has_failed;
    }
    json_text_key(text, "others");
    json_text_whole(text, self->others);
    json_text_raw(text, "}");
}

void finding_release(finding *self)
{
    json_text_release(&self->values[0]);
    json_text_release(&self->values[1]);
}
