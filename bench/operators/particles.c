#include "particles.h"

#include <stdlib.h>

enum { USUAL_POINTS = 8, FILLED_PER_CROWDED = 500 };

double mean_points_per_element(Spread spread, CeedInt most) {
  if (spread == FREE_SURFACE)
    return (USUAL_POINTS + (double)(most - USUAL_POINTS) / FILLED_PER_CROWDED) / 2;
  return spread == UNEVEN ? most / 2.0 : most;
}

// The first element is full, so that the padded size does not depend on chance.
static CeedInt count_for(Spread spread, CeedInt most, CeedInt elem, CeedInt num_elem) {
  if (spread == EVEN || elem == 0) return most;
  if (spread == UNEVEN) return random_below(most + 1);
  return elem >= num_elem / 2 ? 0 : elem % FILLED_PER_CROWDED ? USUAL_POINTS : most;
}

Particles particles_create(Spread spread, CeedInt most, CeedInt num_elem) {
  const CeedInt start = num_elem + 1;
  // The pages that stay untouched cost nothing.
  CeedInt *offsets = NEW(CeedInt, start + (size_t)num_elem * most), count = 0;
  offsets[0] = start;
  for (CeedInt e = 0; e < num_elem; e++) {
    count += count_for(spread, most, e, num_elem);
    offsets[e + 1] = start + count;
  }
  for (CeedInt point = 0; point < count; point++) offsets[start + point] = point;
  return (Particles){count, offsets};
}

void particles_free(Particles *particles) { free(particles->offsets); }

CeedInt particles_in(const Particles *particles, CeedInt elem) {
  return particles->offsets[elem + 1] - particles->offsets[elem];
}

CeedInt first_particle_in(const Particles *particles, CeedInt elem) {
  return particles->offsets[elem] - particles->offsets[0];
}
