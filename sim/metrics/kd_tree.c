#include "sim/metrics/kd_tree.h"

#include <math.h>

#define LEAF_SPOTS 12

/* Boughs lie in depth-first order, so a fork's first child comes just after it. */
struct covey_bough {
    double low[COVEY_MAX_AXES], high[COVEY_MAX_AXES];
    size_t first, count; /* of its spots; counting clusters takes spots off the end */
    size_t second;       /* its other child, or 0 for a leaf */
};

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double greatest(double a, double b)
{
    return a > b ? a : b;
}

/* ---- Planting ---- */

static covey_bough bough_around(const covey_spot *spots, size_t first, size_t count)
{
    covey_bough bough = {.first = first, .count = count};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        bough.low[axis] = bough.high[axis] = spots[first].at[axis];
    for (const covey_spot *spot = spots + first; spot < spots + first + count; spot++) {
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
            bough.low[axis] = least(bough.low[axis], spot->at[axis]);
            bough.high[axis] = greatest(bough.high[axis], spot->at[axis]);
        }
    }
    return bough;
}

static int longest_axis(const covey_bough *bough)
{
    int longest = 0;
    for (int axis = 1; axis < COVEY_MAX_AXES; axis++)
        if (bough->high[axis] - bough->low[axis] > bough->high[longest] - bough->low[longest])
            longest = axis;
    return longest;
}

/* Puts those below `middle` first, and counts them. */
static size_t part(covey_spot *spots, size_t count, int axis, double middle)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        covey_spot spot = spots[i];
        spots[i] = spots[below];
        spots[below] = spot;
        below += spot.at[axis] < middle;
    }
    return below;
}

/* Each fork halves a side, and positions have 51 bits, which bounds the depth. */
static bool grow(covey_grove *grove, size_t first, size_t count)
{
    size_t index = grove->bough_count;
    if (!covey_reserve(grove->allocator, &grove->boughs, &grove->bough_capacity, index + 1,
                       sizeof *grove->boughs))
        return false;
    covey_bough bough = bough_around(grove->spots, first, count);
    grove->boughs[grove->bough_count++] = bough;
    if (count <= LEAF_SPOTS)
        return true;
    int axis = longest_axis(&bough);
    size_t below =
        part(grove->spots + first, count, axis, (bough.low[axis] + bough.high[axis]) / 2);
    if (below == 0 || below == count)
        return true;
    if (!grow(grove, first, below))
        return false;
    grove->boughs[index].second = grove->bough_count;
    return grow(grove, first + below, count - below);
}

bool covey_grove_plant(covey_grove *grove, covey_spot *spots, size_t count)
{
    grove->spots = spots;
    grove->spot_count = count;
    grove->bough_count = 0;
    return grow(grove, 0, count);
}

void covey_grove_release(covey_grove *grove)
{
    covey_release(grove->allocator, grove->boughs);
}

/* ---- Distances, squared ---- */

static double between(const covey_grove *grove, const covey_spot *a, const covey_spot *b)
{
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double gap = fabs(a->at[axis] - b->at[axis]);
        gap = least(gap, grove->period[axis] - gap);
        square += gap * gap;
    }
    return square;
}

static double to_bough(const covey_grove *grove, const covey_spot *spot, size_t index)
{
    const covey_bough *bough = &grove->boughs[index];
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double before = bough->low[axis] - spot->at[axis];
        double after = spot->at[axis] - bough->high[axis];
        double round_the_back = grove->period[axis] + least(before, after);
        double gap = greatest(least(greatest(before, after), round_the_back), 0);
        square += gap * gap;
    }
    return square;
}

/* ---- The nearest ---- */

static double nearest_in(const covey_grove *grove, const covey_spot *spot, size_t index,
                         double best)
{
    const covey_bough *bough = &grove->boughs[index];
    if (!bough->second) {
        const covey_spot *other = grove->spots + bough->first, *end = other + bough->count;
        /* A leaf has any number of spots if they all coincide, and then two speak for the rest. */
        for (end = bough->count > LEAF_SPOTS ? other + 2 : end; other < end; other++)
            if (other != spot)
                best = least(best, between(grove, spot, other));
        return best;
    }
    const size_t children[] = {index + 1, bough->second};
    const double gaps[] = {to_bough(grove, spot, children[0]), to_bough(grove, spot, children[1])};
    int nearer = gaps[1] < gaps[0];
    for (int turn = 0; turn < 2; turn++)
        if (gaps[nearer ^ turn] < best)
            best = nearest_in(grove, spot, children[nearer ^ turn], best);
    return best;
}

double covey_grove_mean_nearest(const covey_grove *grove)
{
    if (grove->spot_count < 2)
        return 0;
    double sum = 0;
    for (size_t i = 0; i < grove->spot_count; i++)
        sum += sqrt(nearest_in(grove, &grove->spots[i], 0, INFINITY));
    return sum / (double)grove->spot_count;
}

/* ---- Clusters ---- */

/* Moves to `taken` the spots within reach of one, so that no search meets them again. */
static size_t take_near(covey_grove *grove, const covey_spot *spot, double reach, size_t index,
                        covey_spot *taken)
{
    covey_bough *bough = &grove->boughs[index];
    if (bough->count == 0 || to_bough(grove, spot, index) >= reach)
        return 0;
    size_t count = 0;
    if (bough->second) {
        count = take_near(grove, spot, reach, index + 1, taken);
        count += take_near(grove, spot, reach, bough->second, taken + count);
    } else {
        covey_spot *spots = grove->spots + bough->first;
        for (size_t i = bough->count; i--;) {
            if (between(grove, spot, &spots[i]) < reach) {
                taken[count++] = spots[i];
                spots[i] = spots[bough->count - count];
            }
        }
    }
    bough->count -= count;
    return count;
}

size_t covey_grove_count_clusters(covey_grove *grove, double link, covey_spot *pending)
{
    size_t clusters = 0;
    for (const covey_bough *leaf = grove->boughs; leaf < grove->boughs + grove->bough_count;
         leaf++) {
        /* The first search takes the spot that it starts from, too. */
        for (; !leaf->second && leaf->count > 0; clusters++) {
            pending[0] = grove->spots[leaf->first];
            for (size_t waiting = 1; waiting > 0;) {
                covey_spot spot = pending[--waiting];
                waiting += take_near(grove, &spot, link * link, 0, pending + waiting);
            }
        }
    }
    return clusters;
}
