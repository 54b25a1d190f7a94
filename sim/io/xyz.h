/* Extended XYZ, whose last frame is a table with spaces between its cells. */
#ifndef COVEY_SIM_IO_XYZ_H
#define COVEY_SIM_IO_XYZ_H

#include "sim/io/csv.h"

/* Whether the text starts with a count, and then a line that has `Properties=`. */
bool covey_is_xyz(const covey_source *source);

/* As covey_csv_init. The property `pos` gives the columns x, y and z, `velo` gives vx, vy and vz,
 * `momenta` gives px, py and pz, and `masses` gives mass. `group` and `species` give their own. The
 * file needs `pos`, and `velo` or `momenta`. */
bool covey_xyz_init_csv(covey_csv *csv, covey_reader *reader, const covey_source *source,
                        const covey_csv_column *columns, size_t column_count);

/* The chemical elements, as the species of an XYZ file. */

/* The mass that ASE gives an atom of that element, or 0 if the symbol is no element's. */
double covey_element_mass(covey_csv_cell symbol);

#endif
