/* For the built-in actors that others keep sending to, and that therefore must not stop. */
#ifndef COVEY_ACTORS_ESSENTIAL_H
#define COVEY_ACTORS_ESSENTIAL_H

#include <covey/actor.h>

/* A handler for covey_stop_type that ends the step with an error. */
static inline void covey_refuse_stop(covey_context *context, void *state,
                                     const covey_message *message)
{
    (void)state, (void)message;
    covey_fail(context, "it was sent stop, but the world cannot do without it; crash it to have it "
                        "restarted");
}

#endif
