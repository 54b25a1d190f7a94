// Draws the game, and says what lies under the pointer.
#ifndef TOWER_DEFENCE_SCENE_HPP
#define TOWER_DEFENCE_SCENE_HPP

#include "brush.hpp"
#include "game.hpp"

#include <optional>

constexpr int tile = 36; // the width of a cell in pixels
constexpr int screen_width = columns * tile, screen_height = rows * tile + 92;

// The state of the user interface, which is not part of the game's state.
struct Controls {
    Spot pointer{-1, -1};
    Design design = bow;
    bool is_paused = false, is_fast = false;
};

std::optional<Cell> cell_under(Spot pointer);
std::optional<Design> button_under(Spot pointer);

void draw(const Brush &brush, const Game &game, const Controls &controls);

#endif
