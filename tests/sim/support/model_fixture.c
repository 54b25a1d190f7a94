/* Small worlds whose boids are placed by hand. */
#include "tests/sim/support/model_fixture.h"

#include <math.h>
#include <stdio.h>

covey_world *open_with_boids(const char *scenario, const char *rows)
{
    char table[1000];
    (void)snprintf(table, sizeof table, "group,x,y,z,vx,vy,vz\n%s", rows);
    write_file("b.csv", table);
    return open_world(scenario, NULL);
}

void expect_velocity(const covey_world *world, uint32_t number, double vx, double vy, double vz)
{
    covey_boid3 boid = boid3_at(world, number);
    ck_assert_msg(hypot(hypot(boid.vx - vx, boid.vy - vy), boid.vz - vz) <=
                      3e-6 * hypot(hypot(vx, vy), vz),
                  "boid %u has (%.8g, %.8g, %.8g), not (%.8g, %.8g, %.8g)", number, boid.vx,
                  boid.vy, boid.vz, vx, vy, vz);
}
