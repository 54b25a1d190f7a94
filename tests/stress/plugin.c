/* The actors of the random scenarios as a plugin, so that another build of the command can run
 * them. */
#include "tests/sim/support/random_host_actors.h"

const covey_offer *const *covey_plugin_v1(void)
{
    static const covey_offer *offers[3];
    covey_options options = random_actor_options(1);
    for (size_t i = 0; i < options.offer_count; i++)
        offers[i] = options.offers[i];
    return offers;
}
