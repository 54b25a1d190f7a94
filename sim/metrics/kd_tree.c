#include "sim/metrics/kd_tree.h"

#include <math.h>

#define LEAF_SPOTS 12

/* Boughs lie in depth-first order, so a fork's first child comes just after it. */
struct covey_kd_node {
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

static covey_kd_node bough_around(const covey_kd_point *points, size_t first, size_t count)
{
    covey_kd_node node = {.first = first, .count = count};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        node.low[axis] = node.high[axis] = points[first].at[axis];
    for (const covey_kd_point *spot = points + first; spot < points + first + count; spot++) {
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
            node.low[axis] = least(node.low[axis], spot->at[axis]);
            node.high[axis] = greatest(node.high[axis], spot->at[axis]);
        }
    }
    return node;
}

static int longest_axis(const covey_kd_node *node)
{
    int longest = 0;
    for (int axis = 1; axis < COVEY_MAX_AXES; axis++)
        if (node->high[axis] - node->low[axis] > node->high[longest] - node->low[longest])
            longest = axis;
    return longest;
}

/* Puts those below `middle` first, and counts them. */
static size_t part(covey_kd_point *points, size_t count, int axis, double middle)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        covey_kd_point spot = points[i];
        points[i] = points[below];
        points[below] = spot;
        below += spot.at[axis] < middle;
    }
    return below;
}

/* Each fork halves a side, and positions have 51 bits, which bounds the depth. */
static bool grow(covey_kd_tree *tree, size_t first, size_t count)
{
    size_t index = tree->node_count;
    if (!covey_reserve(tree->allocator, &tree->nodes, &tree->node_capacity, index + 1,
                       sizeof *tree->nodes))
        return false;
    covey_kd_node node = bough_around(tree->points, first, count);
    tree->nodes[tree->node_count++] = node;
    if (count <= LEAF_SPOTS)
        return true;
    int axis = longest_axis(&node);
    size_t below = part(tree->points + first, count, axis, (node.low[axis] + node.high[axis]) / 2);
    if (below == 0 || below == count)
        return true;
    if (!grow(tree, first, below))
        return false;
    tree->nodes[index].second = tree->node_count;
    return grow(tree, first + below, count - below);
}

bool covey_kd_tree_build(covey_kd_tree *tree, covey_kd_point *points, size_t count)
{
    tree->points = points;
    tree->point_count = count;
    tree->node_count = 0;
    return grow(tree, 0, count);
}

void covey_kd_tree_clear(covey_kd_tree *tree)
{
    covey_release(tree->allocator, tree->nodes);
}

/* ---- Distances, squared ---- */

static double between(const covey_kd_tree *tree, const covey_kd_point *a, const covey_kd_point *b)
{
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double gap = fabs(a->at[axis] - b->at[axis]);
        gap = least(gap, tree->period[axis] - gap);
        square += gap * gap;
    }
    return square;
}

static double to_bough(const covey_kd_tree *tree, const covey_kd_point *spot, size_t index)
{
    const covey_kd_node *node = &tree->nodes[index];
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double before = node->low[axis] - spot->at[axis];
        double after = spot->at[axis] - node->high[axis];
        double round_the_back = tree->period[axis] + least(before, after);
        double gap = greatest(least(greatest(before, after), round_the_back), 0);
        square += gap * gap;
    }
    return square;
}

/* ---- The nearest ---- */

static double nearest_in(const covey_kd_tree *tree, const covey_kd_point *spot, size_t index,
                         double best)
{
    const covey_kd_node *node = &tree->nodes[index];
    if (!node->second) {
        const covey_kd_point *other = tree->points + node->first, *end = other + node->count;
        /* A leaf has any number of spots if they all coincide, and then two speak for the rest. */
        for (end = node->count > LEAF_SPOTS ? other + 2 : end; other < end; other++)
            if (other != spot)
                best = least(best, between(tree, spot, other));
        return best;
    }
    const size_t children[] = {index + 1, node->second};
    const double gaps[] = {to_bough(tree, spot, children[0]), to_bough(tree, spot, children[1])};
    int nearer = gaps[1] < gaps[0];
    for (int turn = 0; turn < 2; turn++)
        if (gaps[nearer ^ turn] < best)
            best = nearest_in(tree, spot, children[nearer ^ turn], best);
    return best;
}

double covey_kd_tree_mean_nearest(const covey_kd_tree *tree)
{
    if (tree->point_count < 2)
        return 0;
    double sum = 0;
    for (size_t i = 0; i < tree->point_count; i++)
        sum += sqrt(nearest_in(tree, &tree->points[i], 0, INFINITY));
    return sum / (double)tree->point_count;
}

/* ---- Clusters ---- */

/* Moves to `taken` the spots within reach of one, so that no search meets them again. */
static size_t take_near(covey_kd_tree *tree, const covey_kd_point *spot, double reach, size_t index,
                        covey_kd_point *taken)
{
    covey_kd_node *node = &tree->nodes[index];
    if (node->count == 0 || to_bough(tree, spot, index) >= reach)
        return 0;
    size_t count = 0;
    if (node->second) {
        count = take_near(tree, spot, reach, index + 1, taken);
        count += take_near(tree, spot, reach, node->second, taken + count);
    } else {
        covey_kd_point *points = tree->points + node->first;
        for (size_t i = node->count; i--;) {
            if (between(tree, spot, &points[i]) < reach) {
                taken[count++] = points[i];
                points[i] = points[node->count - count];
            }
        }
    }
    node->count -= count;
    return count;
}

size_t covey_kd_tree_count_clusters(covey_kd_tree *tree, double link, covey_kd_point *pending)
{
    size_t clusters = 0;
    for (const covey_kd_node *leaf = tree->nodes; leaf < tree->nodes + tree->node_count; leaf++) {
        /* The first search takes the spot that it starts from, too. */
        for (; !leaf->second && leaf->count > 0; clusters++) {
            pending[0] = tree->points[leaf->first];
            for (size_t waiting = 1; waiting > 0;) {
                covey_kd_point spot = pending[--waiting];
                waiting += take_near(tree, &spot, link * link, 0, pending + waiting);
            }
        }
    }
    return clusters;
}
