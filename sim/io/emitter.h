/* Builds a document of any length. A failure to allocate is remembered, and asked about once. */
#ifndef COVEY_SIM_IO_EMITTER_H
#define COVEY_SIM_IO_EMITTER_H

#include <covey/covey.h>

#include "runtime/base/buffer.h"

/* Starts as zeros but for the allocator and the format. */
typedef struct covey_emitter {
    covey_buffer text;
    covey_format format;
    bool hides_paths; /* so that the text does not depend on where files lie */
    /* Chooses which of a section's keys are written; NULL for all of them. */
    bool (*keeps_key)(void *user, const char *key);
    void *user;
    int depth;        /* how many mappings are open */
    bool has_entries; /* the innermost of them, or the list */
    bool is_in_list;
} covey_emitter;

void covey_emit(covey_emitter *writer, const char *format, ...) COVEY_PRINTF(2, 3);
/* Quoted if it could be taken for anything but this text. */
void covey_emit_string(covey_emitter *writer, const char *string);

/* A mapping is an open, then a key and a value for each entry, and a close. */
void covey_emit_begin_mapping(covey_emitter *writer);
void covey_emit_key(covey_emitter *writer, const char *key, bool holds_mapping);
void covey_emit_end_mapping(covey_emitter *writer);

/* A list is an open, then an item and a value for each, and a close. Each value takes one line, and
 * holds no list of this kind. */
void covey_emit_begin_list(covey_emitter *writer);
void covey_emit_item(covey_emitter *writer);
void covey_emit_end_list(covey_emitter *writer);

/* Hands the text over, or frees it after a failure. */
covey_status covey_emitter_finish(covey_emitter *writer, char **text, covey_error *error);

#endif
