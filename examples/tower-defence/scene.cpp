#include "scene.hpp"

#include <cmath>

namespace
{

constexpr float zoom = float(tile / cell_size), panel_top = rows * tile;
constexpr uint32_t ink = 0x10151c, chalk = 0xe9eef2, dim = 0x8393a3, gold = 0xffcd57,
                   alarm = 0xff5f5f, ice = 0x8fdcff;
constexpr uint32_t design_colours[] = {0x9aa5b1, 0x8be28b, ice, 0xffa557};
constexpr uint32_t breed_colours[] = {0xff6f7d, 0xc58bff, 0xffe27a};
constexpr Spot button_size{126, 52};

Spot spot_of(Point point)
{
    return Spot{float(point.x), float(point.y)} * zoom;
}

Spot spot_of(Cell cell)
{
    return spot_of(centre_of(cell));
}

Spot button_centre(size_t design)
{
    return {515 + 134 * float(design), panel_top + 35};
}

// Returns a pseudo-random number from 0 to 1, which is always the same for a given cell and salt.
float grain(Cell cell, uint32_t salt)
{
    uint32_t bits = (uint32_t(cell.x * 97 + cell.y * 7919) + salt * 31337) * 2654435761U;
    return float((bits ^ bits >> 15) * 2246822519U >> 24) / 255;
}

template <typename Visit> void each_cell(uint8_t ground, Visit visit)
{
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            if (Game::ground({x, y}) == ground)
                visit(Cell{x, y}, spot_of(Cell{x, y}));
}

void draw_land(const Brush &brush)
{
    brush.box({0, 0}, {screen_width, panel_top}, colour(0x22382f));
    each_cell(1, [&](Cell cell, Spot at) {
        brush.box(at - Spot{17.5, 17.5}, {35, 35},
                  colour(0x33543f, 0.25F + 0.25F * grain(cell, 0)));
        Spot tuft = at + Spot{grain(cell, 1) - 0.5F, grain(cell, 2) - 0.5F} * 22;
        for (float lean : {-3.0F, 0.0F, 3.0F})
            if (grain(cell, 3) > 0.8F)
                brush.line(tuft, tuft + Spot{lean, -5}, 0.4F, colour(0x4d7a55, 0.7F));
    });
    each_cell(marsh_cost, [&](Cell, Spot at) { brush.disc(at, 23, colour(0x1f4450), 6); });
    each_cell(marsh_cost, [&](Cell cell, Spot at) {
        Spot ripple = at + Spot{grain(cell, 1) - 0.7F, grain(cell, 2) - 0.5F} * 16;
        brush.line(ripple, ripple + Spot{11, 0}, 0.8F, colour(0x4d8494, 0.7F));
    });
    each_cell(COVEY_WALL, [&](Cell, Spot at) {
        brush.disc(at + Spot{3, 5}, 17, colour(0, 0.35F), 8);
    });
    each_cell(COVEY_WALL, [&](Cell cell, Spot at) {
        brush.regular(at, 21, 7, grain(cell, 1), colour(0x39434f));
        brush.regular(at - Spot{2, 3}, 13 + 3 * grain(cell, 2), 6, grain(cell, 3),
                      colour(0x4d5967));
    });
}

void draw_dots(const Brush &brush, const std::vector<Cell> &route, float phase, SDL_Color paint)
{
    constexpr float spacing = 18;
    float along = std::fmod(phase, spacing);
    for (size_t i = 1; i < route.size(); i++) {
        Spot from = spot_of(route[i - 1]), leg = spot_of(route[i]) - from;
        float length = std::hypot(leg.x, leg.y);
        while (along < length) {
            brush.disc(from + unit(leg) * along, 1.4F, paint);
            along += spacing;
        }
        along -= length;
    }
}

void draw_landmarks(const Brush &brush, const Game &game)
{
    float time = float(game.tick());
    std::vector<Cell> thieves_route;
    for (uint32_t word : game.tally().thieves_route)
        thieves_route.push_back({int(covey_cell_x(word)), int(covey_cell_y(word))});
    draw_dots(brush, thieves_route, time / 2, colour(gold, 0.4F));
    for (Cell gate : gates) {
        draw_dots(brush, game.route_from(gate), time / 3, colour(chalk, 0.3F));
        brush.disc(spot_of(gate), 13, colour(alarm, 0.55F), 20 + 4 * std::sin(time / 14));
        brush.disc(spot_of(gate), 13, colour(0x2a0d18));
        brush.ring(spot_of(gate), 14, 1.5F, colour(alarm));
    }
    Spot at = spot_of(chest);
    brush.disc(at, 8, colour(gold, 0.35F), 22);
    brush.slab(at, {26, 19}, 4, colour(0x8a5526));
    brush.line(at - Spot{13, 2}, at + Spot{13, -2}, 2, colour(gold));
    brush.disc(at, 3, colour(gold));
    at = spot_of(keep);
    brush.disc(at, 18, colour(0x7db8ff, 0.35F), 28);
    brush.slab(at, {38, 38}, 3, colour(0xb9c7d6));
    for (Spot corner : {Spot{-18, -18}, Spot{18, -18}, Spot{18, 18}, Spot{-18, 18}}) {
        brush.disc(at + corner, 8, colour(chalk));
        brush.disc(at + corner, 4, colour(0x4f8fe0));
    }
    brush.regular(at, 12, 4, 0, colour(0x4f8fe0));
}

void draw_tower(const Brush &brush, Spot at, Design design, Spot aim, float opacity)
{
    SDL_Color paint = colour(design_colours[design], opacity), dark = colour(ink, opacity);
    brush.slab(at + Spot{2, 3}, {32, 32}, 6, colour(0, 0.3F * opacity));
    brush.slab(at, {32, 32}, 5, colour(design == wall ? 0x74808d : 0x566270, opacity));
    if (design == wall) {
        for (Spot brick : {Spot{-7, -7}, Spot{7, -7}, Spot{-7, 7}, Spot{7, 7}})
            brush.slab(at + brick, {11, 11}, 2, colour(0x8b97a4, opacity));
        return;
    }
    brush.disc(at, 12, dark);
    if (design == frost) {
        brush.regular(at, 10, 6, 0.25F, paint);
        brush.regular(at, 4, 6, 0.25F, colour(0xffffff, opacity));
        return;
    }
    brush.line(at, at + aim * (design == bow ? 17.0F : 15.0F), design == bow ? 2.5F : 8, paint);
    brush.disc(at, design == bow ? 6 : 8.5F, paint);
    brush.disc(at, design == bow ? 2 : 4, dark);
}

void draw_creep(const Brush &brush, const Creep &creep, Spot at, Spot ahead)
{
    SDL_Color paint = colour(creep.thaws_at ? ice : breed_colours[creep.breed]);
    float size = creep.breed == brute ? 11 : creep.breed == thief ? 8 : 6.5F;
    Spot side = across(ahead) * (size * 0.65F), tail = at - ahead * (size * 0.6F);
    brush.disc(at + Spot{1, 3}, size * 0.4F, colour(0, 0.3F), 4);
    if (creep.breed == brute) {
        brush.regular(at, size, 6, std::atan2(ahead.y, ahead.x) / 6.283F, paint);
        brush.disc(at + ahead * 4, 3, colour(ink));
    } else {
        brush.polygon({at + ahead * size, tail + side, tail - side}, paint);
    }
    if (creep.loot)
        brush.disc(tail - ahead * 4, 4, colour(gold), 3);
    if (creep.breed != runner && creep.health < creep.full_health) {
        Spot bar = at - Spot{10, size + 7};
        brush.box(bar, {20, 3}, colour(ink));
        brush.box(bar, {20 * float(creep.health) / float(creep.full_health), 3}, colour(0x8be28b));
    }
}

void draw_flash(const Brush &brush, const Flash &flash, float age)
{
    float left = 1 - age / (flash.kind == Flash::arrow ? 8.0F : 26.0F),
          grown = 1 - left * left * left;
    Spot from = spot_of(flash.from), to = spot_of(flash.to);
    if (left <= 0)
        return;
    switch (flash.kind) {
    case Flash::arrow:
        return brush.line(from + unit(to - from) * 17, to, 1, colour(0xd8ffc9, left));
    case Flash::chill:
        brush.disc(from, grown * float(blueprints[frost].range) * zoom, colour(ice, 0.14F * left));
        return brush.ring(from, grown * float(blueprints[frost].range) * zoom, 1,
                          colour(ice, left));
    case Flash::blast:
        brush.disc(to, grown * float(blueprints[mortar].splash) * zoom, colour(0xff8a3c, left / 2),
                   9);
        return brush.disc(to, 12 * left, colour(0xfff2c0, left), 10);
    case Flash::death:
        for (float angle : {0.3F, 1.5F, 2.8F, 4.0F, 5.3F})
            brush.disc(to + Spot{std::cos(angle + to.x), std::sin(angle + to.x)} * (14 * grown),
                       1.6F * left, colour(gold, left));
        return;
    case Flash::breach:
        return brush.ring(to, 44 * grown, 3, colour(alarm, left));
    }
}

// Draws the cell under the pointer. Returns the reason why a tower cannot be built there, or null.
const char *draw_pointer(const Brush &brush, const Game &game, const Controls &controls)
{
    std::optional<Cell> cell = cell_under(controls.pointer);
    if (!cell)
        return nullptr;
    const Tower *tower = game.tower_at(*cell);
    const char *objection = tower ? nullptr : game.objection(*cell, controls.design);
    Design design = tower ? tower->design : controls.design;
    uint32_t tint = objection ? alarm : design_colours[design];
    if (design != wall) {
        float range = float(blueprints[design].range) * zoom;
        brush.disc(spot_of(*cell), range, colour(tint, 0.07F));
        brush.ring(spot_of(*cell), range, 0.6F, colour(tint, 0.5F));
    }
    if (objection)
        brush.slab(spot_of(*cell), {32, 32}, 5, colour(alarm, 0.55F));
    else if (!tower)
        draw_tower(brush, spot_of(*cell), design, {-1, 0}, 0.6F);
    return objection;
}

void draw_panel(const Brush &brush, const Game &game, const Controls &controls, const char *warning)
{
    const Tally &tally = game.tally();
    brush.box({0, panel_top}, {screen_width, screen_height - panel_top}, colour(ink));
    auto figure = [&](float x, const char *name, const std::string &value, uint32_t tint) {
        brush.text({x, panel_top + 14}, name, 2, colour(dim));
        brush.text({x, panel_top + 34}, value, 4, colour(tint));
    };
    figure(22, "GOLD", std::to_string(tally.gold), gold);
    figure(152, "LIVES", std::to_string(tally.lives), alarm);
    figure(270, "WAVE", std::to_string(tally.wave) + "/" + std::to_string(last_wave), chalk);
    if (tally.wave < last_wave && tally.next_wave_at > game.tick())
        figure(1020, "NEXT WAVE",
               std::to_string((tally.next_wave_at - game.tick()) / ticks_a_second + 1), chalk);
    for (size_t design = 0; design < blueprints.size(); design++) {
        Spot at = button_centre(design);
        const Blueprint &blueprint = blueprints[design];
        if (Design(design) == controls.design)
            brush.slab(at, button_size + Spot{3, 3}, 9, colour(design_colours[design]));
        brush.slab(at, button_size, 8, colour(0x1f2935));
        draw_tower(brush, at - Spot{39, 0}, Design(design), unit({1, -1}), 1);
        brush.text(at + Spot{-14, -14}, blueprint.name, 2, colour(chalk));
        brush.text(at + Spot{-14, 5}, std::to_string(blueprint.price), 2,
                   colour(blueprint.price <= tally.gold ? gold : dim));
    }
    brush.text({screen_width / 2.0F, panel_top + 73},
               warning ? warning
                       : "1-4 CHOOSE   CLICK BUILD   RIGHT-CLICK SELL   N NEXT WAVE   R REWIND   "
                         "F FAST   SPACE PAUSE",
               2, colour(warning ? alarm : dim), 0.5F);
}

void draw_banner(const Brush &brush, const char *title, const char *advice)
{
    Spot middle{screen_width / 2.0F, panel_top / 2};
    brush.slab(middle, {720, 130}, 14, colour(ink, 0.88F));
    brush.text(middle - Spot{0, 36}, title, 6, colour(chalk), 0.5F);
    brush.text(middle + Spot{0, 22}, advice, 2, colour(dim), 0.5F);
}

} // namespace

std::optional<Cell> cell_under(Spot pointer)
{
    if (pointer.x < 0 || pointer.x >= screen_width || pointer.y < 0 || pointer.y >= panel_top)
        return {};
    return Cell{int(pointer.x) / tile, int(pointer.y) / tile};
}

std::optional<Design> button_under(Spot pointer)
{
    for (size_t design = 0; design < blueprints.size(); design++) {
        Spot offset = pointer - button_centre(design);
        if (2 * std::abs(offset.x) < button_size.x && 2 * std::abs(offset.y) < button_size.y)
            return Design(design);
    }
    return {};
}

void draw(const Brush &brush, const Game &game, const Controls &controls)
{
    const Tally &tally = game.tally();
    draw_land(brush);
    draw_landmarks(brush, game);
    for (const Tower &tower : tally.towers)
        draw_tower(brush, spot_of(tower.cell), tower.design,
                   unit(spot_of(tower.aim) - spot_of(tower.cell)), 1);
    Sightings seen = game.creeps();
    for (size_t i = 0; i < seen.tags.size(); i++)
        draw_creep(brush, tally.creeps.at(seen.tags[i]),
                   spot_of(Point{seen.positions[2 * i], seen.positions[2 * i + 1]}),
                   unit({seen.velocities[2 * i], seen.velocities[2 * i + 1]}));
    for (const Flash &flash : tally.flashes)
        draw_flash(brush, flash, float(game.tick() - flash.tick));
    draw_panel(brush, game, controls, draw_pointer(brush, game, controls));
    if (game.is_lost())
        draw_banner(brush, "THE KEEP HAS FALLEN", "PRESS R TO TURN BACK TIME");
    else if (game.is_won())
        draw_banner(brush, "THE KEEP STANDS", "PRESS ESCAPE TO LEAVE");
    else if (controls.is_paused)
        draw_banner(brush, "PAUSED", "YOU CAN STILL BUILD");
}
