/* An actor that does whatever a test's script says, and keeps a diary of what it has received. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_SCRIPTED_ACTOR_H
#define COVEY_TESTS_RUNTIME_SUPPORT_SCRIPTED_ACTOR_H

#include "tests/harness.h"

#define DIARY_PAGES 16

typedef struct puppet {
    uint64_t value; /* the script's to use */
    uint32_t heard; /* how many messages; the first DIARY_PAGES are written down */
    covey_id senders[DIARY_PAGES];
    uint32_t ticks[DIARY_PAGES];
    uint32_t words[DIARY_PAGES]; /* a word's number, or 0 for a signal */
} puppet;

/* A word is a uint32_t. The others are signals. */
extern const covey_layout word_type, bell_type, gong_type;

typedef struct show show;
typedef void script(covey_context *context, const show *play, puppet *self,
                    const covey_message *message);

struct show {
    covey_runtime *runtime;
    covey_id kind;
    covey_id other; /* the script's to use */
    script *act;    /* may be NULL */
};

/* Registers "puppet" with a runtime, and spawns `count`. They handle the three types above, and
 * covey_spawned_type and covey_stop_type. */
void open_show(show *play, covey_runtime *runtime, size_t count, script *act);

covey_id puppet_id(const show *play, uint32_t number);
const puppet *puppet_of(const show *play, uint32_t number);
uint32_t word_in(const covey_message *message);
void say(covey_context *context, covey_id to, uint32_t word);
/* The same from the host. */
void cue(const show *play, covey_id to, uint32_t word);
void step(const show *play, uint32_t ticks);

#endif
