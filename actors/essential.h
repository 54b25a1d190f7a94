/* Built-in actors that others go on writing to, and which therefore may not simply stop. */
#ifndef COVEY_ACTORS_ESSENTIAL_H
#define COVEY_ACTORS_ESSENTIAL_H

#include <covey/actor.h>

/* A handler for covey_stop_type, which ends the step with the reason. */
static inline void covey_refuse_stop(covey_context *context, void *state,
                                     const covey_message *message)
{
    (void)state, (void)message;
    covey_fail(context, "it was sent stop, but the world cannot do without it; crash it to have it "
                        "restarted");
}

#endif
