#include "brush.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace
{

constexpr float full_turn = 6.2831853F;

// Each glyph is five rows, and each row is five bits.
const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-:";
const uint8_t glyphs[][5] = {
    {14, 17, 31, 17, 17}, {30, 17, 30, 17, 30}, {15, 16, 16, 16, 15}, {30, 17, 17, 17, 30},
    {31, 16, 30, 16, 31}, {31, 16, 30, 16, 16}, {15, 16, 19, 17, 15}, {17, 17, 31, 17, 17},
    {14, 4, 4, 4, 14},    {1, 1, 1, 17, 14},    {17, 18, 28, 18, 17}, {16, 16, 16, 16, 31},
    {17, 27, 21, 17, 17}, {17, 25, 21, 19, 17}, {14, 17, 17, 17, 14}, {30, 17, 30, 16, 16},
    {14, 17, 21, 18, 13}, {30, 17, 30, 18, 17}, {15, 16, 14, 1, 30},  {31, 4, 4, 4, 4},
    {17, 17, 17, 17, 14}, {17, 17, 17, 10, 4},  {17, 17, 21, 21, 10}, {17, 10, 4, 10, 17},
    {17, 10, 4, 4, 4},    {31, 2, 4, 8, 31},    {14, 19, 21, 25, 14}, {4, 12, 4, 4, 14},
    {30, 1, 14, 16, 31},  {30, 1, 14, 1, 30},   {18, 18, 31, 2, 2},   {31, 16, 30, 1, 30},
    {14, 16, 30, 17, 14}, {31, 1, 2, 4, 4},     {14, 17, 14, 17, 14}, {14, 17, 15, 1, 14},
    {1, 2, 4, 8, 16},     {0, 0, 14, 0, 0},     {0, 4, 0, 4, 0},
};

Spot heading(float turns)
{
    return {std::cos(turns * full_turn), std::sin(turns * full_turn)};
}

std::vector<Spot> around(Spot centre, float radius, int sides, float turn)
{
    std::vector<Spot> corners;
    corners.reserve(size_t(sides));
    for (int i = 0; i < sides; i++)
        corners.push_back(centre + heading(turn + float(i) / float(sides)) * radius);
    return corners;
}

int sides_for(float radius)
{
    return std::clamp(int(radius * 1.5F), 10, 56);
}

} // namespace

Spot unit(Spot vector)
{
    float length = std::hypot(vector.x, vector.y);
    return length > 0 ? vector * (1 / length) : Spot{1, 0};
}

SDL_Color colour(uint32_t rgb, float opacity)
{
    return {Uint8(rgb >> 16), Uint8(rgb >> 8), Uint8(rgb),
            Uint8(255 * std::clamp(opacity, 0.0F, 1.0F))};
}

void Brush::box(Spot corner, Spot size, SDL_Color paint) const
{
    SDL_FRect area{corner.x, corner.y, size.x, size.y};
    SDL_SetRenderDrawColor(renderer_, paint.r, paint.g, paint.b, paint.a);
    SDL_RenderFillRectF(renderer_, &area);
}

void Brush::polygon(const std::vector<Spot> &corners, SDL_Color paint, float blur) const
{
    std::vector<SDL_Vertex> vertices;
    std::vector<int> triangles;
    int count = int(corners.size());
    for (int i = 0; i < count; i++) {
        int next = (i + 1) % count;
        Spot here = corners[size_t(i)], before = corners[size_t((i + count - 1) % count)];
        Spot along = unit(here - before) + unit(corners[size_t(next)] - here);
        Spot outside = here - across(unit(along)) * blur;
        vertices.push_back({{here.x, here.y}, paint, {}});
        vertices.push_back({{outside.x, outside.y}, {paint.r, paint.g, paint.b, 0}, {}});
        triangles.insert(triangles.end(),
                         {2 * i, 2 * i + 1, 2 * next, 2 * next, 2 * i + 1, 2 * next + 1});
        if (i > 0 && next > 0)
            triangles.insert(triangles.end(), {0, 2 * i, 2 * next});
    }
    SDL_RenderGeometry(renderer_, nullptr, vertices.data(), int(vertices.size()), triangles.data(),
                       int(triangles.size()));
}

void Brush::regular(Spot centre, float radius, int sides, float turn, SDL_Color paint) const
{
    polygon(around(centre, radius, sides, turn), paint);
}

void Brush::disc(Spot centre, float radius, SDL_Color paint, float blur) const
{
    polygon(around(centre, radius, sides_for(radius + blur), 0), paint, blur);
}

void Brush::slab(Spot centre, Spot size, float rounding, SDL_Color paint) const
{
    std::vector<Spot> corners;
    Spot inner = size * 0.5F - Spot{rounding, rounding};
    for (int quarter = 0; quarter < 4; quarter++) {
        Spot pivot{quarter % 3 == 0 ? inner.x : -inner.x, quarter < 2 ? inner.y : -inner.y};
        for (int i = 0; i <= 3; i++)
            corners.push_back(centre + pivot + heading(float(3 * quarter + i) / 12) * rounding);
    }
    polygon(corners, paint);
}

void Brush::line(Spot from, Spot to, float width, SDL_Color paint) const
{
    Spot side = across(unit(to - from)) * (width / 2);
    polygon({from - side, to - side, to + side, from + side}, paint);
}

void Brush::ring(Spot centre, float radius, float width, SDL_Color paint) const
{
    std::vector<Spot> corners = around(centre, radius, sides_for(radius), 0);
    for (size_t i = 0; i < corners.size(); i++)
        line(corners[i], corners[(i + 1) % corners.size()], width, paint);
}

void Brush::text(Spot top, const std::string &words, float dot, SDL_Color paint, float align) const
{
    top.x = std::floor(top.x - align * dot * float(6 * words.size() - 1));
    for (char letter : words) {
        const char *known = std::strchr(letters, letter);
        for (int i = 0; known && i < 25; i++)
            if (glyphs[known - letters][i / 5] >> (4 - i % 5) & 1)
                box(top + Spot{float(i % 5), std::floor(float(i) / 5)} * dot, {dot, dot}, paint);
        top.x += 6 * dot;
    }
}
