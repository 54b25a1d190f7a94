/* Measures the boids' spacing: the mean distance to the nearest boid, and the cluster count.
 *
 * Both search a k-d tree, which is built by halving each box along its longest side. Unlike a grid
 * it needs no cell size, so it takes about n log n steps both for a tight clump and for a flock
 * that has scattered without bound. */
#include "sim/metrics/spacing.h"

#include <math.h>
#include <string.h>

#include "sim/metrics/motion.h"

#define LEAF_POINTS 12
#define DEFAULT_LINK 10

typedef struct kd_point {
    double at[COVEY_MAX_AXES];
} kd_point;

/* Nodes are stored in depth-first order, so a node's first child comes just after it. */
typedef struct kd_node {
    double low[COVEY_MAX_AXES], high[COVEY_MAX_AXES];
    size_t first, count; /* its range of points; counting clusters shrinks it from the end */
    size_t second;       /* the index of its second child, or 0 for a leaf */
} kd_node;

/* Starts as zeros, apart from `allocator` and `period`. */
typedef struct kd_tree {
    const covey_allocator *allocator;
    double period[COVEY_MAX_AXES]; /* the size of a wrapped axis, or else INFINITY */
    kd_point *points;              /* the caller's array, which the tree reorders */
    size_t point_count;
    kd_node *nodes;
    size_t node_count, node_capacity;
} kd_tree;

static double min_of(double a, double b)
{
    return a < b ? a : b;
}

static double max_of(double a, double b)
{
    return a > b ? a : b;
}

/* ---- Building the tree ---- */

static kd_node node_around(const kd_point *points, size_t first, size_t count)
{
    kd_node node = {.first = first, .count = count};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        node.low[axis] = node.high[axis] = points[first].at[axis];
    for (const kd_point *point = points + first; point < points + first + count; point++) {
        for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
            node.low[axis] = min_of(node.low[axis], point->at[axis]);
            node.high[axis] = max_of(node.high[axis], point->at[axis]);
        }
    }
    return node;
}

static int longest_axis(const kd_node *node)
{
    int longest = 0;
    for (int axis = 1; axis < COVEY_MAX_AXES; axis++)
        if (node->high[axis] - node->low[axis] > node->high[longest] - node->low[longest])
            longest = axis;
    return longest;
}

/* Moves the points that are below `middle` to the front, and returns how many there are. */
static size_t partition(kd_point *points, size_t count, int axis, double middle)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        kd_point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += point.at[axis] < middle;
    }
    return below;
}

/* Each level halves one side of the box and positions have 51 bits, so the recursion is bounded. */
static bool build_node(kd_tree *tree, size_t first, size_t count)
{
    size_t index = tree->node_count;
    if (!covey_reserve(tree->allocator, &tree->nodes, &tree->node_capacity, index + 1,
                       sizeof *tree->nodes))
        return false;
    kd_node node = node_around(tree->points, first, count);
    tree->nodes[tree->node_count++] = node;
    if (count <= LEAF_POINTS)
        return true;
    int axis = longest_axis(&node);
    size_t below =
        partition(tree->points + first, count, axis, (node.low[axis] + node.high[axis]) / 2);
    if (below == 0 || below == count)
        return true;
    if (!build_node(tree, first, below))
        return false;
    tree->nodes[index].second = tree->node_count;
    return build_node(tree, first + below, count - below);
}

/* Builds the tree over one or more points, replacing its previous contents. Returns false if there
 * is no memory. */
static bool build_tree(kd_tree *tree, kd_point *points, size_t count)
{
    tree->points = points;
    tree->point_count = count;
    tree->node_count = 0;
    return build_node(tree, 0, count);
}

/* ---- Squared distances, with allowance for wrapped axes ---- */

static double point_distance(const kd_tree *tree, const kd_point *a, const kd_point *b)
{
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double gap = fabs(a->at[axis] - b->at[axis]);
        gap = min_of(gap, tree->period[axis] - gap);
        square += gap * gap;
    }
    return square;
}

static double node_distance(const kd_tree *tree, const kd_point *point, size_t index)
{
    const kd_node *node = &tree->nodes[index];
    double square = 0;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        double before = node->low[axis] - point->at[axis];
        double after = point->at[axis] - node->high[axis];
        double wrapped_gap = tree->period[axis] + min_of(before, after);
        double gap = max_of(min_of(max_of(before, after), wrapped_gap), 0);
        square += gap * gap;
    }
    return square;
}

/* ---- Nearest neighbours ---- */

static double nearest_in(const kd_tree *tree, const kd_point *point, size_t index, double best)
{
    const kd_node *node = &tree->nodes[index];
    if (!node->second) {
        const kd_point *other = tree->points + node->first, *end = other + node->count;
        /* A leaf exceeds LEAF_POINTS only if all its points coincide, so checking two is enough. */
        for (end = node->count > LEAF_POINTS ? other + 2 : end; other < end; other++)
            if (other != point)
                best = min_of(best, point_distance(tree, point, other));
        return best;
    }
    const size_t children[] = {index + 1, node->second};
    const double gaps[] = {node_distance(tree, point, children[0]),
                           node_distance(tree, point, children[1])};
    int nearer = gaps[1] < gaps[0];
    for (int turn = 0; turn < 2; turn++)
        if (gaps[nearer ^ turn] < best)
            best = nearest_in(tree, point, children[nearer ^ turn], best);
    return best;
}

/* Returns the mean distance from a point to the nearest other point, or 0 if there is only one. */
static double mean_nearest_distance(const kd_tree *tree)
{
    if (tree->point_count < 2)
        return 0;
    double sum = 0;
    for (size_t i = 0; i < tree->point_count; i++)
        sum += sqrt(nearest_in(tree, &tree->points[i], 0, INFINITY));
    return sum / (double)tree->point_count;
}

/* ---- Clusters ---- */

/* Moves the points near `point` from a subtree to `taken`, so that no search finds them again, and
 * returns their number. `reach` is a squared distance. */
static size_t take_near(kd_tree *tree, const kd_point *point, double reach, size_t index,
                        kd_point *taken)
{
    kd_node *node = &tree->nodes[index];
    if (node->count == 0 || node_distance(tree, point, index) >= reach)
        return 0;
    size_t count = 0;
    if (node->second) {
        count = take_near(tree, point, reach, index + 1, taken);
        count += take_near(tree, point, reach, node->second, taken + count);
    } else {
        kd_point *points = tree->points + node->first;
        for (size_t i = node->count; i--;) {
            if (point_distance(tree, point, &points[i]) < reach) {
                taken[count++] = points[i];
                points[i] = points[node->count - count];
            }
        }
    }
    node->count -= count;
    return count;
}

/* Counts the clusters, where any two points that are nearer than `link` are in the same cluster.
 * This empties the tree. `pending` is working space, with room for as many points as the tree
 * has. */
static size_t count_clusters(kd_tree *tree, double link, kd_point *pending)
{
    size_t clusters = 0;
    for (const kd_node *leaf = tree->nodes; leaf < tree->nodes + tree->node_count; leaf++) {
        /* Each turn of this loop is a flood fill of one cluster. Its first search also takes the
         * point that it starts from. */
        for (; !leaf->second && leaf->count > 0; clusters++) {
            pending[0] = tree->points[leaf->first];
            for (size_t waiting = 1; waiting > 0;) {
                kd_point point = pending[--waiting];
                waiting += take_near(tree, &point, link * link, 0, pending + waiting);
            }
        }
    }
    return clusters;
}

/* ---- The passes ---- */

static size_t gather_points(const covey_metric_input *input, uint32_t scope, kd_point *points)
{
    size_t count = 0;
    covey_boid_columns batch;
    memset(&batch.cursor, 0, sizeof batch.cursor);
    while (covey_boid_columns_next(&batch, input)) {
        if (scope != batch.group && scope != input->scenario->group_count)
            continue;
        for (uint32_t i = 0; i < batch.count; i++, count++)
            for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
                points[count].at[axis] =
                    axis < input->scenario->space.axes ? batch.position[axis][i] : 0;
    }
    return count;
}

/* Boids nearer than this are in the same cluster. By default it is the furthest that any group sees
 * at the start. */
static double link_distance(const covey_scenario *scenario)
{
    double furthest = 0;
    for (uint32_t i = 0; i < scenario->group_count; i++)
        if (isfinite(covey_sight_radius(&scenario->groups[i].options)))
            furthest = fmax(furthest, covey_sight_radius(&scenario->groups[i].options));
    return scenario->cluster_distance > 0 ? scenario->cluster_distance
           : furthest > 0                 ? furthest
                                          : DEFAULT_LINK;
}

/* `points` has room for twice as many points as there are boids. */
static bool measure_scope(const covey_metric_input *input, covey_metric_scope *scopes,
                          uint32_t index, kd_tree *tree, kd_point *points)
{
    covey_metric_scope *scope = &scopes[index];
    if (!(scope->passes & (COVEY_PASS_NEAREST | COVEY_PASS_CLUSTERS)))
        return true;
    size_t count = gather_points(input, index, points);
    if (count == 0)
        return true;
    if (!build_tree(tree, points, count))
        return false;
    if (scope->passes & COVEY_PASS_NEAREST)
        scope->found.nearest_distance = mean_nearest_distance(tree);
    if (scope->passes & COVEY_PASS_CLUSTERS)
        scope->found.clusters =
            (double)count_clusters(tree, link_distance(input->scenario), points + count);
    return true;
}

bool covey_measure_spacing(const covey_metric_input *input, covey_metric_scope *scopes)
{
    const covey_scenario *scenario = input->scenario;
    size_t boids = (size_t)covey_runtime_population(input->runtime, input->boids);
    if (boids == 0)
        return true;
    kd_tree tree = {.allocator = input->allocator};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        tree.period[axis] = scenario->space.edges == COVEY_WRAP && axis < scenario->space.axes
                                ? scenario->space.size[axis]
                                : INFINITY;
    kd_point *points = covey_allocate(input->allocator, boids, 2 * sizeof *points);
    bool has_memory = points != NULL;
    for (uint32_t scope = 0; has_memory && scope <= scenario->group_count; scope++)
        has_memory = measure_scope(input, scopes, scope, &tree, points);
    covey_release(input->allocator, tree.nodes);
    covey_release(input->allocator, points);
    return has_memory;
}
