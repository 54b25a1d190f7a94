// Smooth-edged shapes and small text on an SDL renderer. Lengths are in pixels.
#ifndef TOWER_DEFENCE_BRUSH_HPP
#define TOWER_DEFENCE_BRUSH_HPP

#include <SDL.h>

#include <string>
#include <vector>

struct Spot {
    float x, y;
};

inline Spot operator+(Spot a, Spot b)
{
    return {a.x + b.x, a.y + b.y};
}
inline Spot operator-(Spot a, Spot b)
{
    return {a.x - b.x, a.y - b.y};
}
inline Spot operator*(Spot a, float factor)
{
    return {a.x * factor, a.y * factor};
}

// A zero vector points east.
Spot unit(Spot vector);
inline Spot across(Spot vector)
{
    return {-vector.y, vector.x};
}

// From 0xRRGGBB, and an opacity from 0 to 1.
SDL_Color colour(uint32_t rgb, float opacity = 1);

class Brush
{
  public:
    explicit Brush(SDL_Renderer *renderer) : renderer_(renderer)
    {
    }

    void box(Spot corner, Spot size, SDL_Color paint) const;
    // Convex, with its corners clockwise. Its edge fades out over `blur`.
    void polygon(const std::vector<Spot> &corners, SDL_Color paint, float blur = 1) const;
    void regular(Spot centre, float radius, int sides, float turn, SDL_Color paint) const;
    void disc(Spot centre, float radius, SDL_Color paint, float blur = 1) const;
    void slab(Spot centre, Spot size, float rounding, SDL_Color paint) const;
    void line(Spot from, Spot to, float width, SDL_Color paint) const;
    void ring(Spot centre, float radius, float width, SDL_Color paint) const;
    // Capitals and digits, five dots high. `align` is 0 for the left, 0.5 for the middle.
    void text(Spot top, const std::string &words, float dot, SDL_Color paint,
              float align = 0) const;

  private:
    SDL_Renderer *renderer_;
};

#endif
