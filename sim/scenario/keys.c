#include "sim/scenario/keys.h"

#include "sim/scenario/groups.h"
#include "sim/scenario/number.h"
#include "sim/scenario/parse.h"
#include "sim/scenario/values.h"

#define MOST_TICKS 1e15
#define LONGEST_PERIOD 1e9

/* clang-format off */
#define FIELD(record, member) \
    .offset = offsetof(record, member), .size = sizeof(((record *)0)->member)
#define IN_SCENARIO(member) FIELD(covey_scenario, member)
#define IN_GROUP(member) FIELD(covey_boid_group, member)
#define RANGE(from, to) .low = (from), .high = (to)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RESERVED(key, feature) {.name = (key), .help = (feature)}
/* clang-format on */

/* ---- Defaults that depend on other keys ---- */

static covey_node *whole_world(covey_reader *reader, covey_binding binding, covey_mark mark)
{
    covey_phrase area = {0};
    covey_phrase_add(&area, "[0, 0, %s, %s]", covey_number_phrase(binding.scenario->size[0]).text,
                     covey_number_phrase(binding.scenario->size[1]).text);
    return covey_parse_value(reader, area.text, mark);
}

static covey_node *own_group(covey_reader *reader, covey_binding binding, covey_mark mark)
{
    covey_node *list = covey_node_new(reader, COVEY_LIST, mark);
    covey_node *name = list ? covey_node_new(reader, COVEY_SCALAR, mark) : NULL;
    if (!name)
        return NULL;
    name->text = ((const covey_boid_group *)binding.record)->name;
    return covey_node_append(reader, list, name) ? list : NULL;
}

static bool has_start(const void *group)
{
    return ((const covey_boid_group *)group)->start != NULL;
}

static bool is_scattered(const void *group)
{
    return !has_start(group);
}

/* ---- The tables ---- */

/* clang-format off */
static const covey_key group_keys[] = {
    {"count", &covey_whole_type, IN_GROUP(count), .fallback = "100", RANGE(0, COVEY_MAX_BOIDS),
     .applies = is_scattered,
     .help = "How many boids. They start anywhere in `area`, at `max_speed`, heading anywhere."},
    {"area", &covey_rectangle_type, IN_GROUP(area), .fallback = "all of `world.size`",
     .derive = whole_world, RANGE(0, COVEY_MAX_LENGTH), .applies = is_scattered,
     .help = "Where they start: a corner and a size."},
    {"start", &covey_path_type, IN_GROUP(start), .applies = has_start,
     .help = "A start file with each boid's position and velocity, instead of `count` and `area`."},
    {"model", &covey_choice_type, IN_GROUP(model), .fallback = "boids", .words = WORDS("boids"),
     .reserved_words = WORDS("vicsek", "couzin"),
     .help = "The rule that they steer by."},
    {"think_every", &covey_whole_type, IN_GROUP(options.think_every), .fallback = "1",
     RANGE(1, LONGEST_PERIOD),
     .help = "Ticks between a boid's questions to the flock. It coasts in between."},
    {"flocks_with", &covey_companions_type, .fallback = "its own group", .derive = own_group,
     .help = "The groups whose boids count as neighbours."},
    {"radius", &covey_radius_type, IN_GROUP(options.radius), .fallback = "10",
     RANGE(COVEY_MIN_LENGTH, COVEY_MAX_LENGTH),
     .help = "How far a boid sees its neighbours."},
    {"field_of_view", &covey_number_type, IN_GROUP(options.field_of_view), .fallback = "360",
     RANGE(0, 360),
     .help = "The full angle, in degrees, within which it sees them."},
    {"separation_radius", &covey_distance_type, IN_GROUP(options.separation_radius),
     .fallback = "4", RANGE(COVEY_MIN_LENGTH, COVEY_MAX_LENGTH),
     .help = "Boids of any group that are nearer than this push it away, from all round."},
    {"cohesion", &covey_number_type, IN_GROUP(options.cohesion), .fallback = "0.005",
     RANGE(-COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
     .help = "The weight of the pull towards its neighbours' centre."},
    {"alignment", &covey_number_type, IN_GROUP(options.alignment), .fallback = "0.05",
     RANGE(-COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
     .help = "The weight of the pull towards their mean velocity."},
    {"separation", &covey_number_type, IN_GROUP(options.separation), .fallback = "0.5",
     RANGE(-COVEY_MAX_WEIGHT, COVEY_MAX_WEIGHT),
     .help = "The weight of the push from boids that are too near."},
    {"max_force", &covey_number_type, IN_GROUP(options.max_force), .fallback = "0.2",
     RANGE(0, COVEY_MAX_LENGTH),
     .help = "The greatest acceleration."},
    {"min_speed", &covey_number_type, IN_GROUP(options.min_speed), .fallback = "0.5",
     RANGE(0, COVEY_MAX_LENGTH),
     .help = "The least speed after steering."},
    {"max_speed", &covey_number_type, IN_GROUP(options.max_speed), .fallback = "1",
     RANGE(0, COVEY_MAX_LENGTH),
     .help = "The greatest speed after steering."},
    RESERVED("nearest", "topological neighbours"),
    RESERVED("prefer", "informed individuals"),
    RESERVED("flee", "predators"),
    RESERVED("chase", "predators"),
    RESERVED("catch", "predators"),
    RESERVED("goal", "navigation"),
    RESERVED("navigate", "navigation"),
    RESERVED("seek", "navigation"),
    RESERVED("clearance", "navigation"),
    RESERVED("goal_radius", "navigation"),
    RESERVED("on_arrival", "navigation"),
    RESERVED("speed", "the vicsek or couzin model"),
    RESERVED("noise", "the vicsek or couzin model"),
    RESERVED("repulsion_radius", "the couzin model"),
    RESERVED("orientation_radius", "the couzin model"),
    RESERVED("attraction_radius", "the couzin model"),
    RESERVED("turn_rate", "the couzin model"),
    RESERVED("zones", "the couzin model"),
};

static const covey_key world_keys[] = {
    {"size", &covey_size_type, IN_SCENARIO(size), .fallback = "[400, 400]",
     RANGE(COVEY_MIN_LENGTH, COVEY_MAX_LENGTH),
     .help = "The world's extent from the origin. It also sets the resolution of positions."},
    {"edges", &covey_choice_type, IN_SCENARIO(edges), .fallback = "wrap",
     .words = WORDS([COVEY_WRAP] = "wrap", [COVEY_BOUNCE] = "bounce", [COVEY_OPEN] = "open"),
     .help = "Whether a boid at an edge comes in opposite, is mirrored, or flies on."},
    RESERVED("map", "maps"),
    RESERVED("walls", "maps"),
    RESERVED("cell_size", "maps"),
    RESERVED("gates", "counting gates"),
};

static const covey_key flock_keys[] = {
    {"poll_every", &covey_whole_type, IN_SCENARIO(poll_every), .fallback = "1",
     RANGE(1, LONGEST_PERIOD),
     .help = "Ticks between refreshes of the cache that the flock answers from."},
};

static const covey_section group_section = {"groups.NAME", group_keys, COVEY_COUNT(group_keys)};
static const covey_section world_section = {"world", world_keys, COVEY_COUNT(world_keys)};
static const covey_section flock_section = {"flock", flock_keys, COVEY_COUNT(flock_keys)};

static const covey_key top_keys[] = {
    {"seed", &covey_whole_type, IN_SCENARIO(seed), .fallback = "1", RANGE(0, 0x1p64),
     .help = "Decides every random draw."},
    {"ticks", &covey_whole_type, IN_SCENARIO(ticks), .fallback = "1000", RANGE(0, MOST_TICKS),
     .help = "The tick to stop at."},
    {"dt", &covey_number_type, IN_SCENARIO(dt), .fallback = "1",
     RANGE(COVEY_MIN_LENGTH, COVEY_MAX_WEIGHT),
     .help = "The time that passes in one tick."},
    {"world", &covey_section_type, .fallback = "{}", .section = &world_section,
     .help = "The space that the boids fly in."},
    {"flock", &covey_section_type, .fallback = "{}", .section = &flock_section,
     .help = "The actor that polls the boids and answers their questions."},
    {"groups", &covey_groups_type, .section = &group_section,
     .help = "The kinds of boid. Required. Boids are numbered from 0, in the order of the groups."},
    RESERVED("stop_when", "stopping on a metric"),
    RESERVED("network", "latency and loss"),
    RESERVED("links", "latency and loss"),
    RESERVED("navigation", "maps"),
    RESERVED("actors", "plugins"),
    RESERVED("events", "timed events"),
};
/* clang-format on */

const covey_section covey_top_section = {"", top_keys, COVEY_COUNT(top_keys)};
