#include "game.hpp"

#include <algorithm>
#include <stdexcept>

namespace
{

// # is rock, and ~ is marsh, which routes avoid.
const char *const land[rows] = {
    "##.......##......###.....#######", "#.........#......##........#####",
    "..................#..........###", "....................~~........##",
    "...................~~~~........#", ".............##.....~~~.........",
    "#...........####................", "##....~~.....##.................",
    "###..~~~~.......................", "###...~~~...............##......",
    "##.....~.........~~.....###.....", "#...............~~~~.....#......",
    ".................~~~............", "...........#....................",
    "..........###..................#", "...........#..................##",
    "#...................##......####", "###......##........####...######",
};

const char *const breed_names[] = {"runners", "brutes", "thieves"};
const char *const keys[] = {
    "groups.runners={count: 0, max_speed: 0.36, min_speed: 0.1, max_force: 0.05, seek: 0.15,"
    " radius: 9, cohesion: 0.001, separation_radius: 3.2, separation: 0.09}",
    "groups.brutes={count: 0, max_speed: 0.2, min_speed: 0.05, max_force: 0.04, seek: 0.25,"
    " radius: 0, separation_radius: 5, separation: 0.08}",
    "groups.thieves={count: 0, max_speed: 0.5, min_speed: 0.1, max_force: 0.09, seek: 0.3,"
    " radius: 0, separation_radius: 3, separation: 0.06, on_arrival: stay}",
    "groups.runners.goal_radius=5",
    "groups.brutes.goal_radius=5",
    "groups.thieves.goal_radius=4",
};

constexpr int health[] = {9, 90, 22}, bounty[] = {1, 8, 5}, harm[] = {1, 4, 0};
constexpr double chilled_speed = 0.13;
constexpr int chill_ticks = 70, flash_ticks = 40, most_loot = 15;
constexpr size_t seconds_remembered = 30, seconds_rewound = 5, most_targets = 64;

// Returns a zeroed struct with its size filled in. covey's structs start with their size so that
// later versions can add fields.
template <typename Struct> Struct sized()
{
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

covey_rectangle area_of(Cell cell)
{
    return {uint32_t(cell.x), uint32_t(cell.y), 1, 1};
}

bool operator==(Cell a, Cell b)
{
    return a.x == b.x && a.y == b.y;
}

std::array<double, 2> numbers(Point point)
{
    return {point.x, point.y};
}

covey_boid_arrays make_room(Sightings &seen, size_t count)
{
    seen.tags.resize(count);
    seen.positions.resize(2 * count);
    seen.velocities.resize(2 * count);
    auto arrays = sized<covey_boid_arrays>();
    arrays.capacity = count;
    arrays.tags = seen.tags.data();
    arrays.positions = seen.positions.data();
    arrays.velocities = seen.velocities.data();
    return arrays;
}

} // namespace

// ---- The world ----

uint8_t Game::ground(Cell cell)
{
    char mark = land[cell.y][cell.x];
    return mark == '#' ? COVEY_WALL : mark == '~' ? marsh_cost : 1;
}

Game::Game(uint32_t threads, const char *trace)
{
    std::vector<uint8_t> cells;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            cells.push_back(ground({x, y}));
    auto options = sized<covey_options>();
    options.threads = threads;
    options.overrides = keys;
    options.override_count = std::size(keys);
    options.cells = cells.data();
    options.map_width = columns;
    options.map_height = rows;
    auto plan = sized<covey_world_plan>();
    plan.cell_size = cell_size;
    plan.groups = breed_names;
    plan.group_count = std::size(breed_names);

    covey_world *opened;
    covey_error error;
    covey_status status = covey_world_open_empty(&opened, &plan, &options, &error);
    world_.reset(opened);
    if (status != COVEY_OK || (trace && covey_world_record(opened, trace, nullptr, &error)))
        throw std::runtime_error(error.message);
    for (Breed breed : {runner, brute})
        check(covey_world_set_group_goals(world(), breed, numbers(centre_of(keep)).data(), 1));
    // Each thief has its own goal, so none follows this one. It is set so that
    // covey_world_would_cut_off reports any wall that would cut the gates off from the chest.
    check(covey_world_set_group_goals(world(), thief, numbers(centre_of(chest)).data(), 1));
    survey();
}

void Game::check(covey_status status) const
{
    if (status != COVEY_OK)
        throw std::runtime_error(covey_world_error(world())->message);
}

void Game::end_trace()
{
    covey_error error;
    if (covey_world_end_trace(world(), &error) != COVEY_OK)
        throw std::runtime_error(error.message);
}

Sightings Game::creeps() const
{
    Sightings seen;
    size_t count;
    check(covey_world_count_boids(world(), &count));
    covey_boid_arrays arrays = make_room(seen, count);
    check(covey_world_read_boids(world(), COVEY_NOBODY, &arrays, &count));
    return seen;
}

Sightings Game::within(Point centre, double radius, size_t most) const
{
    Sightings seen;
    covey_boid_arrays arrays = make_room(seen, most);
    size_t count;
    check(covey_world_boids_within(world(), numbers(centre).data(), radius, COVEY_EVERY_GROUP,
                                   &arrays, &count));
    make_room(seen, std::min(count, most));
    return seen;
}

std::vector<Cell> Game::route_from(Cell gate) const
{
    std::vector<Cell> route{gate};
    for (covey_way way;;) {
        check(covey_world_way(world(), runner, uint32_t(route.back().x), uint32_t(route.back().y),
                              &way));
        if (!way.reached || way.distance == 0)
            return route;
        route.push_back({int(covey_cell_x(way.next)), int(covey_cell_y(way.next))});
    }
}

// Requests the thieves' route, so that it can be drawn. An earlier request that is still pending is
// out of date, so it is cancelled.
void Game::survey()
{
    if (tally_.survey != COVEY_NOBODY)
        check(covey_world_cancel_path(world(), tally_.survey));
    auto path = sized<covey_path_options>();
    path.from_x = gates[0].x, path.from_y = gates[0].y;
    path.to_x = chest.x, path.to_y = chest.y;
    path.flags = COVEY_PATH_SMOOTH;
    check(covey_world_request_path(world(), &path, &tally_.survey));
}

// ---- The player's moves ----

const Tower *Game::tower_at(Cell cell) const
{
    for (const Tower &tower : tally_.towers)
        if (tower.cell == cell)
            return &tower;
    return nullptr;
}

const char *Game::objection(Cell cell, Design design) const
{
    if (cell.x < 0 || cell.x >= columns || cell.y < 0 || cell.y >= rows || ground(cell) != 1 ||
        tower_at(cell))
        return "THERE IS NO ROOM THERE";
    if (tally_.gold < blueprints[design].price)
        return "NOT ENOUGH GOLD";
    std::vector<covey_entrance> entrances;
    for (Cell gate : gates)
        for (Breed breed : {runner, thief})
            entrances.push_back({centre_of(gate).x, centre_of(gate).y, breed});
    covey_rectangle area = area_of(cell);
    covey_wall_proposal proposal{sizeof proposal, &area, 1, entrances.data(), entrances.size()};
    auto verdict = sized<covey_cut_off>();
    check(covey_world_would_cut_off(world(), &proposal, &verdict));
    return verdict.anyone ? "THAT WOULD LEAVE THEM NO WAY" : nullptr;
}

void Game::build(Cell cell, Design design)
{
    check(covey_world_block_cells(world(), area_of(cell)));
    tally_.gold -= blueprints[design].price;
    tally_.towers.push_back({cell, design, 0, centre_of(gates[0])});
    survey();
}

void Game::sell(Cell cell)
{
    const Tower *tower = tower_at(cell);
    if (!tower)
        return;
    check(covey_world_open_cells(world(), area_of(cell)));
    tally_.gold += blueprints[tower->design].price * 2 / 3;
    tally_.towers.erase(tally_.towers.begin() + (tower - tally_.towers.data()));
    survey();
}

void Game::call_wave()
{
    if (!tally_.to_come)
        tally_.next_wave_at = tick();
}

void Game::remember()
{
    void *bytes;
    size_t size;
    check(covey_world_snapshot(world(), &bytes, &size));
    auto *first = static_cast<unsigned char *>(bytes);
    past_.push_back({{first, first + size}, tally_});
    covey_release(nullptr, bytes);
    if (past_.size() > seconds_remembered)
        past_.pop_front();
}

void Game::rewind()
{
    if (past_.empty())
        return;
    for (size_t i = 1; i < seconds_rewound && past_.size() > 1; i++)
        past_.pop_back();
    check(covey_world_restore(world(), past_.back().world.data(), past_.back().world.size()));
    tally_ = past_.back().tally;
    past_.pop_back(); // the next step saves this moment again
}

// ---- A tick ----

void Game::send_creeps()
{
    if (!tally_.to_come && tally_.wave < last_wave && tick() >= tally_.next_wave_at) {
        tally_.to_come = 14 + 16 * ++tally_.wave;
        tally_.next_wave_at = tick() + uint64_t{24} * ticks_a_second;
    }
    if (!tally_.to_come || tick() % 4 != 0)
        return;
    int place = tally_.to_come--;
    Breed breed = tally_.wave >= 3 && place % 14 == 0   ? brute
                  : tally_.wave >= 2 && place % 18 == 1 ? thief
                                                        : runner;
    Point gate = centre_of(gates[breed == thief ? 0 : size_t(place / 3 % 2)]);
    auto boid = sized<covey_boid_options>();
    boid.tag = ++tally_.last_tag;
    boid.group = breed;
    boid.position[0] = gate.x;
    boid.position[1] = gate.y + place * 5 % 7 - 3;
    covey_id id;
    check(covey_world_add_boid(world(), &boid, &id));
    if (breed == thief)
        check(covey_world_set_boid_goal(world(), id, numbers(centre_of(chest)).data()));
    int full = health[breed] * (40 + tally_.wave * (6 + tally_.wave)) / 50;
    tally_.creeps[boid.tag] = {id, breed, full, full, 0, 0};
}

void Game::hurt(uint64_t tag, Point where, int damage)
{
    Creep &creep = tally_.creeps.at(tag);
    creep.health -= damage;
    if (creep.health > 0)
        return;
    // Searches stop finding a boid as soon as it is removed, so no other tower wastes a shot on it.
    check(covey_world_remove_boid(world(), creep.id));
    tally_.gold += bounty[creep.breed] + creep.loot;
    tally_.kills++;
    tally_.flashes.push_back({Flash::death, where, where, tick()});
    tally_.creeps.erase(tag);
}

void Game::fire(Tower &tower)
{
    const Blueprint &blueprint = blueprints[tower.design];
    Point from = centre_of(tower.cell);
    Sightings hit = within(from, blueprint.range, tower.design == frost ? most_targets : 1);
    if (hit.tags.empty())
        return;
    tower.rest = blueprint.reload;
    tower.aim = {hit.positions[0], hit.positions[1]};
    Flash::Kind kind = tower.design == bow     ? Flash::arrow
                       : tower.design == frost ? Flash::chill
                                               : Flash::blast;
    tally_.flashes.push_back({kind, from, tower.aim, tick()});
    if (blueprint.splash > 0)
        hit = within(tower.aim, blueprint.splash, most_targets);
    for (size_t i = 0; i < hit.tags.size(); i++) {
        if (tower.design == frost) {
            Creep &creep = tally_.creeps.at(hit.tags[i]);
            creep.thaws_at = tick() + chill_ticks;
            check(covey_world_set_boid_speed(world(), creep.id, chilled_speed));
        }
        hurt(hit.tags[i], {hit.positions[2 * i], hit.positions[2 * i + 1]}, blueprint.damage);
    }
}

void Game::arrive(const covey_step_event &event)
{
    Creep &creep = tally_.creeps.at(event.tag);
    Point where{event.position[0], event.position[1]};
    if (creep.breed == thief && where.x > columns * cell_size / 2) {
        creep.loot = std::min(most_loot, tally_.gold);
        tally_.gold -= creep.loot;
        check(covey_world_set_boid_goal(world(), creep.id, numbers(centre_of(gates[0])).data()));
        return;
    }
    if (creep.breed == thief) // covey removes the other breeds when they arrive
        check(covey_world_remove_boid(world(), creep.id));
    tally_.lives = std::max(0, tally_.lives - harm[creep.breed]);
    tally_.flashes.push_back({Flash::breach, where, where, tick()});
    tally_.creeps.erase(event.tag);
}

void Game::read_events()
{
    const covey_step_event *events;
    size_t count;
    check(covey_world_events(world(), &events, &count));
    for (const covey_step_event *event = events; event != events + count; event++) {
        if (event->kind == COVEY_EVENT_ARRIVED) {
            arrive(*event);
        } else if (event->kind == COVEY_EVENT_PATH) {
            tally_.thieves_route.assign(event->cells, event->cells + event->cell_count);
            tally_.survey = COVEY_NOBODY;
        }
    }
}

bool Game::is_won() const
{
    return !is_lost() && tally_.wave == last_wave && !tally_.to_come && tally_.creeps.empty();
}

void Game::step()
{
    if (is_lost() || is_won())
        return;
    if (tick() % ticks_a_second == 0)
        remember();
    send_creeps();
    check(covey_world_step(world(), 1));
    read_events();
    for (auto &[tag, creep] : tally_.creeps) {
        if (creep.thaws_at == tick()) {
            creep.thaws_at = 0;
            check(covey_world_set_boid_speed(world(), creep.id, COVEY_GROUP_SPEED));
        }
    }
    for (Tower &tower : tally_.towers) {
        if (tower.rest > 0)
            tower.rest--;
        else if (tower.design != wall)
            fire(tower);
    }
    while (!tally_.flashes.empty() && tally_.flashes.front().tick + flash_ticks < tick())
        tally_.flashes.pop_front();
}
