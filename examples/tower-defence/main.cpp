// A tower defence game that uses covey. The player builds a maze of towers to stop twelve waves of
// creeps from reaching the keep.
//
//     c++ -std=c++17 -O2 *.cpp $(pkg-config --cflags --libs covey sdl2) -o tower-defence
//
// With --script it opens no window, and plays a file's moves as fast as it can. Each line is
// "key NAME", "point X Y", "click X Y", "sell X Y" (in cells), "wait FRAMES", "picture FILE.bmp"
// or "report".
#include "scene.hpp"

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace
{

const char usage[] = "usage: tower-defence [--trace FILE.mcap] [--threads N] [--script FILE]";

template <typename Thing> using Owned = std::unique_ptr<Thing, void (*)(Thing *)>;

template <typename Thing> Owned<Thing> own(Thing *thing, void (*destroy)(Thing *))
{
    if (!thing)
        throw std::runtime_error(SDL_GetError());
    return {thing, destroy};
}

struct Session {
    Game game;
    Controls controls{};
    bool is_over = false;

    void press(SDL_Keycode key)
    {
        if (key >= SDLK_1 && key <= SDLK_4)
            controls.design = Design(key - SDLK_1);
        else if (key == SDLK_n)
            game.call_wave();
        else if (key == SDLK_r)
            game.rewind();
        controls.is_paused ^= key == SDLK_SPACE;
        controls.is_fast ^= key == SDLK_f;
        is_over |= key == SDLK_ESCAPE;
    }

    // Handles the mouse pointer being at this position with these buttons down.
    void point(Spot pointer, Uint32 buttons)
    {
        controls.pointer = pointer;
        std::optional<Cell> cell = cell_under(pointer);
        if (buttons & SDL_BUTTON_LMASK) {
            controls.design = button_under(pointer).value_or(controls.design);
            if (cell && !game.objection(*cell, controls.design))
                game.build(*cell, controls.design);
        } else if (cell && buttons & SDL_BUTTON_RMASK) {
            game.sell(*cell);
        }
    }

    void handle(const SDL_Event &event)
    {
        if (event.type == SDL_KEYDOWN && !event.key.repeat)
            press(event.key.keysym.sym);
        else if (event.type == SDL_MOUSEMOTION)
            point({float(event.motion.x), float(event.motion.y)}, event.motion.state);
        else if (event.type == SDL_MOUSEBUTTONDOWN)
            point({float(event.button.x), float(event.button.y)}, SDL_BUTTON(event.button.button));
        is_over |= event.type == SDL_QUIT;
    }

    void run_frame()
    {
        for (int ticks = controls.is_fast ? 3 : 1; ticks > 0 && !controls.is_paused; ticks--)
            game.step();
    }

    void paint(SDL_Renderer *renderer) const
    {
        SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
        SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
        SDL_RenderClear(renderer);
        draw(Brush(renderer), game, controls);
        SDL_RenderPresent(renderer);
    }

    void report() const
    {
        const Tally &tally = game.tally();
        std::printf("tick %" PRIu64 " wave %d lives %d gold %d kills %d towers %zu hash %016" PRIx64
                    " %s\n",
                    game.tick(), tally.wave, tally.lives, tally.gold, tally.kills,
                    tally.towers.size(), game.hash(),
                    game.is_won()    ? "won"
                    : game.is_lost() ? "lost"
                                     : "playing");
    }
};

void play_in_window(Session &session)
{
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        throw std::runtime_error(SDL_GetError());
    auto window = own(SDL_CreateWindow("Tower defence", SDL_WINDOWPOS_CENTERED,
                                       SDL_WINDOWPOS_CENTERED, screen_width, screen_height,
                                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI),
                      SDL_DestroyWindow);
    auto renderer =
        own(SDL_CreateRenderer(window.get(), -1, SDL_RENDERER_PRESENTVSYNC), SDL_DestroyRenderer);
    SDL_RenderSetLogicalSize(renderer.get(), screen_width, screen_height);
    // The clock sets the pace, and not the screen's refresh rate. After a long stall, the game runs
    // at most six of the frames that it missed.
    auto frames_due = [] { return SDL_GetTicks64() * ticks_a_second / 1000; };
    for (Uint64 frames = frames_due(); !session.is_over;) {
        for (SDL_Event event; SDL_PollEvent(&event);)
            session.handle(event);
        Uint64 due = frames_due();
        for (Uint64 owed = std::min<Uint64>(due - frames, 6); owed > 0; owed--)
            session.run_frame();
        if (due == frames)
            SDL_Delay(2);
        else
            session.paint(renderer.get());
        frames = due;
    }
}

void take_picture(const Session &session, const std::string &path)
{
    auto surface = own(
        SDL_CreateRGBSurfaceWithFormat(0, screen_width, screen_height, 32, SDL_PIXELFORMAT_RGB888),
        SDL_FreeSurface);
    session.paint(own(SDL_CreateSoftwareRenderer(surface.get()), SDL_DestroyRenderer).get());
    if (SDL_SaveBMP(surface.get(), path.c_str()) != 0)
        throw std::runtime_error(SDL_GetError());
}

// Plays one line of a script. Returns false if the line is not a valid move.
bool play_line(Session &session, const std::string &line)
{
    std::istringstream words(line);
    std::string verb, name;
    float x, y;
    int frames;
    if (!(words >> verb) || verb[0] == '#')
        return true;
    if (verb == "key" && words >> name && SDL_GetKeyFromName(name.c_str()) != SDLK_UNKNOWN)
        session.press(SDL_GetKeyFromName(name.c_str()));
    else if ((verb == "point" || verb == "click" || verb == "sell") && words >> x >> y)
        session.point(Spot{x + 0.5F, y + 0.5F} * tile, verb == "click"  ? SDL_BUTTON_LMASK
                                                       : verb == "sell" ? SDL_BUTTON_RMASK
                                                                        : 0);
    else if (verb == "wait" && words >> frames)
        for (; frames > 0; frames--)
            session.run_frame();
    else if (verb == "picture" && words >> name)
        take_picture(session, name);
    else if (verb == "report")
        session.report();
    else
        return false;
    return true;
}

void play_script(Session &session, const std::string &path)
{
    std::ifstream file(path);
    if (!file)
        throw std::runtime_error("cannot read " + path);
    int number = 1;
    for (std::string line; std::getline(file, line); number++)
        if (!play_line(session, line))
            throw std::runtime_error(path + ":" + std::to_string(number) +
                                     ": this is no move; the top of main.cpp lists them");
}

void play(int count, char **arguments)
{
    const char *trace = nullptr, *script = nullptr;
    uint32_t threads = 1;
    for (int i = 1; i < count; i += 2) {
        std::string option = i + 1 < count ? arguments[i] : "";
        if (option == "--trace")
            trace = arguments[i + 1];
        else if (option == "--script")
            script = arguments[i + 1];
        else if (option != "--threads" || !(std::istringstream(arguments[i + 1]) >> threads))
            throw std::runtime_error(usage);
    }
    Session session{Game(threads, trace)};
    if (script)
        play_script(session, script);
    else
        play_in_window(session);
    session.report();
    session.game.end_trace();
}

} // namespace

int main(int count, char **arguments)
{
    int status = 0;
    try {
        play(count, arguments);
    } catch (const std::exception &failure) {
        (void)std::fprintf(stderr, "tower-defence: %s\n", failure.what());
        status = 1;
    }
    SDL_Quit();
    return status;
}
