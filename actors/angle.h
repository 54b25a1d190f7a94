/* Trigonometry that gives the same bits on every processor, which libm's does not. Angles are in
 * turns, so that reducing one is exact. */
#ifndef COVEY_ACTORS_ANGLE_H
#define COVEY_ACTORS_ANGLE_H

typedef struct covey_direction {
    double x, y;
} covey_direction;

/* Returns the cosine and sine of an angle of less than 2^48 turns, to within 1e-15. */
covey_direction covey_direction_of(double turns);

/* Returns the angle of (x, y), from -0.5 to 0.5 turns and to within 1e-15. It is 0 for the zero
 * vector. */
double covey_turns_of(double x, double y);

#endif
