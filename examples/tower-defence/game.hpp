// The rules of the tower defence. covey moves the creeps, and this class keeps the score and the
// towers.
#ifndef TOWER_DEFENCE_GAME_HPP
#define TOWER_DEFENCE_GAME_HPP

#include <covey/covey.h>

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

constexpr int columns = 32, rows = 18;
constexpr double cell_size = 8;
constexpr int ticks_a_second = 60, last_wave = 12;
constexpr uint8_t marsh_cost = 4;

struct Cell {
    int x, y;
};

struct Point {
    double x, y;
};

inline Point centre_of(Cell cell)
{
    return {(cell.x + 0.5) * cell_size, (cell.y + 0.5) * cell_size};
}

constexpr std::array<Cell, 2> gates{{{0, 4}, {0, 13}}};
constexpr Cell keep{30, 8}, chest{21, 1};

// Each breed is a group of boids. A thief has a goal of its own, which is first the chest and then
// the gate.
enum Breed : uint32_t {
    runner,
    brute,
    thief
};
enum Design {
    wall,
    bow,
    frost,
    mortar
};

struct Blueprint {
    const char *name;
    int price;
    double range, splash; // in world units
    int damage, reload;
};

constexpr std::array<Blueprint, 4> blueprints{{{"WALL", 3, 0, 0, 0, 0},
                                               {"BOW", 25, 28, 0, 6, 12},
                                               {"FROST", 35, 20, 0, 1, 50},
                                               {"MORTAR", 60, 40, 7, 11, 75}}};

struct Tower {
    Cell cell;
    Design design;
    int rest;
    Point aim;
};

struct Creep {
    covey_id id;
    Breed breed;
    int health, full_health;
    uint64_t thaws_at; // the tick at which a chilled creep speeds up again, or 0
    int loot;
};

// A brief visual effect.
struct Flash {
    enum Kind {
        arrow,
        chill,
        blast,
        death,
        breach
    } kind;
    Point from, to;
    uint64_t tick;
};

// All of the game's state that is not in the covey world. It holds ids from that world, so the two
// must be rolled back together.
struct Tally {
    int gold = 220, lives = 25, kills = 0, wave = 0, to_come = 0;
    uint64_t next_wave_at = 12 * ticks_a_second, last_tag = 0;
    std::vector<Tower> towers;
    std::map<uint64_t, Creep> creeps; // keyed by the boid's tag
    std::deque<Flash> flashes;
    covey_id survey = COVEY_NOBODY; // the pending path request for the thieves' route, if any
    std::vector<uint32_t> thieves_route;
};

struct Sightings {
    std::vector<uint64_t> tags;
    std::vector<double> positions;
    std::vector<float> velocities;
};

// The methods throw std::runtime_error if a call to covey fails.
class Game
{
  public:
    // `trace` is a file to record into, or null.
    Game(uint32_t threads, const char *trace);

    void step();
    // Returns the reason why a tower cannot be built there, or null if it can.
    const char *objection(Cell cell, Design design) const;
    void build(Cell cell, Design design);
    void sell(Cell cell);
    void call_wave();
    // Rolls the game back by a few seconds.
    void rewind();
    void end_trace();

    const Tally &tally() const
    {
        return tally_;
    }
    bool is_lost() const
    {
        return tally_.lives <= 0;
    }
    bool is_won() const;
    uint64_t tick() const
    {
        return covey_world_tick(world());
    }
    uint64_t hash() const
    {
        return covey_world_hash(world());
    }
    // Returns the cell's value on the original map, without towers.
    static uint8_t ground(Cell cell);
    const Tower *tower_at(Cell cell) const;
    Sightings creeps() const;
    // Returns the cells along the runners' current route from a gate to the keep.
    std::vector<Cell> route_from(Cell gate) const;

  private:
    struct Moment {
        std::vector<unsigned char> world;
        Tally tally;
    };

    covey_world *world() const
    {
        return world_.get();
    }
    void check(covey_status status) const;
    Sightings within(Point centre, double radius, size_t most) const;
    void remember();
    void survey();
    void send_creeps();
    void fire(Tower &tower);
    void hurt(uint64_t tag, Point where, int damage);
    void arrive(const covey_step_event &event);
    void read_events();

    std::unique_ptr<covey_world, decltype(&covey_world_close)> world_{nullptr, covey_world_close};
    Tally tally_;
    std::deque<Moment> past_;
};

#endif
