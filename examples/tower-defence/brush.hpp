// Draws smooth-edged shapes and small text on an SDL renderer. Lengths are in pixels.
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

// Scales a vector to length 1. For a zero vector, the result points east.
Spot unit(Spot vector);
inline Spot across(Spot vector)
{
    return {-vector.y, vector.x};
}

// Makes a colour from 0xRRGGBB and an opacity from 0 to 1.
SDL_Color colour(uint32_t rgb, float opacity = 1);

class Brush
{
  public:
    explicit Brush(SDL_Renderer *renderer) : renderer_(renderer)
    {
    }

    void box(Spot corner, Spot size, SDL_Color paint) const;
    // The polygon must be convex, with its corners clockwise. Its edge fades over `blur` pixels.
    void polygon(const std::vector<Spot> &corners, SDL_Color paint, float blur = 1) const;
    void regular(Spot centre, float radius, int sides, float turn, SDL_Color paint) const;
    void disc(Spot centre, float radius, SDL_Color paint, float blur = 1) const;
    void slab(Spot centre, Spot size, float rounding, SDL_Color paint) const;
    void line(Spot from, Spot to, float width, SDL_Color paint) const;
    void ring(Spot centre, float radius, float width, SDL_Color paint) const;
    // Draws capitals and digits, five dots high. `align` is 0 to align left, or 0.5 to centre.
    void text(Spot top, const std::string &words, float dot, SDL_Color paint,
              float align = 0) const;

  private:
    SDL_Renderer *renderer_;
};

#endif
