#include "mesh.h"

#include <math.h>
#include <stdlib.h>

void shuffle(CeedInt *values, CeedInt count) {
  for (CeedInt i = count - 1; i > 0; i--) {
    const CeedInt j = random_below(i + 1), value = values[i];
    values[i] = values[j];
    values[j] = value;
  }
}

// Where an element's window of nodes starts.
static CeedInt window(unsigned traits, CeedInt elem, CeedInt elem_size) {
  if (traits & CLUSTERED) return elem * elem_size / 8;
  return elem * (traits & UNSHARED ? elem_size : (2 * elem_size + 2) / 3);
}

// Some rows are left apart, as on an element that is turned.
static void join_rows(CeedInt *own, CeedInt elem_size) {
  const CeedInt row = lround(cbrt(elem_size));
  for (CeedInt i = 0; i < elem_size; i += row)
    if (random_below(5)) own[i] = own[i - elem_size + row - 1];
}

static CeedInt count_used(unsigned traits, CeedInt num_elem, CeedInt elem_size) {
  return window(traits, num_elem ? num_elem - 1 : 0, elem_size) + elem_size;
}

static CeedInt with_gaps(CeedInt used) { return 1 + used + used / 6; }

CeedInt mesh_num_nodes(unsigned traits, CeedInt num_elem, CeedInt elem_size) {
  return with_gaps(count_used(traits, num_elem, elem_size) - 1) + 1;
}

CeedInt *mesh_nodes(unsigned traits, CeedInt num_elem, CeedInt elem_size) {
  const CeedInt used = count_used(traits, num_elem, elem_size);
  CeedInt *nodes = NEW(CeedInt, num_elem * elem_size), *names = NEW(CeedInt, used);

  for (CeedInt i = 0; i < used; i++) names[i] = with_gaps(i);
  if (traits & SHUFFLED) shuffle(names, used);
  for (CeedInt e = 0; e < num_elem; e++) {
    CeedInt *own = &nodes[e * elem_size];
    for (CeedInt i = 0; i < elem_size; i++) own[i] = names[window(traits, e, elem_size) + i];
    shuffle(own, elem_size);
    if (traits & IN_ROWS && e % 9 > 0) join_rows(own, elem_size);
    if (traits & (UNSHARED | NO_REPEATS)) continue;
    if (e % 7 == 3) own[random_below(elem_size)] = names[random_below(used)];
    if (e % 10 == 1) own[random_below(elem_size)] = names[used / 2];
    if (e % 5 == 0) own[elem_size - 1] = own[0];
  }
  free(names);
  return nodes;
}

bool *mesh_orients(CeedInt num_elem, CeedInt elem_size) {
  bool *orients = NEW(bool, num_elem *elem_size);
  for (CeedInt k = 0; k < num_elem * elem_size; k++) orients[k] = random_below(2);
  return orients;
}

static CeedInt8 any_entry(void) {
  if (random_below(100)) return random_below(7) - 3;
  return random_below(2) ? INT8_MAX : INT8_MIN;
}

CeedInt8 *mesh_curl_orients(unsigned traits, CeedInt num_elem, CeedInt elem_size) {
  CeedInt8 *entries = NEW(CeedInt8, 3 * num_elem * elem_size);

  for (CeedInt k = 0; k < num_elem * elem_size; k++) {
    CeedInt8 *row = &entries[3 * k];
    row[1] = random_below(2) ? 1 : -1;
    if (traits & CURL_ANY)
      for (int i = 0; i < 3; i++) row[i] = any_entry();
    // This row's left and middle entries, and the middle and right ones of the row before.
    if (traits & CURL_PAIRS && k % elem_size % 4 == 3)
      for (int i = -2; i < 2; i++) row[i] = random_below(3) - 1;
  }
  return entries;
}

static CeedInt count_in_cell(Cloud cloud, CeedInt e, CeedInt num_elem) {
  switch (cloud) {
  case EVEN: return 8;
  case UNEVEN: return e == 0 || e == num_elem - 1 || !random_below(3) ? 0 : 1 + random_below(20);
  case FREE_SURFACE: return e >= num_elem / 2 ? 0 : e == 5 ? 700 : e % 50 == 9 ? 200 : 8;
  case CROWDED: return e == 1 ? 1000000 : random_below(4);
  default: return 0;
  }
}

CeedInt *mesh_points(Cloud cloud, CeedInt num_elem) {
  CeedInt *offsets = NEW(CeedInt, num_elem + 1);
  offsets[0] = num_elem + 1;
  for (CeedInt e = 0; e < num_elem; e++)
    offsets[e + 1] = offsets[e] + count_in_cell(cloud, e, num_elem);

  const CeedInt num_points = offsets[num_elem] - offsets[0];
  if (!(offsets = reallocarray(offsets, offsets[num_elem], sizeof *offsets))) die("out of memory");
  for (CeedInt i = 0; i < num_points; i++) offsets[num_elem + 1 + i] = i;
  if (cloud != EVEN) shuffle(&offsets[num_elem + 1], num_points);
  return offsets;
}
