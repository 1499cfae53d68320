#include "verify.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fetch_from_host(CeedScalar *to_host, const CeedScalar *from, size_t count) {
  if (count) memcpy(to_host, from, count * sizeof *from);
}

static CeedScalar *gather(Fetch *fetch, const CeedScalar *array, Field field, CeedInt comp,
                          CeedInt elem) {
  CeedScalar *item = NEW(CeedScalar, field.planes * field.size);
  for (CeedInt plane = 0; array && plane < field.planes; plane++)
    fetch(&item[plane * field.size], &array[field_offset(field, plane, comp, elem)], field.size);
  return item;
}

static Sum *gather_sums(Fetch *fetch, const CeedScalar *array, Field field, CeedInt comp,
                        CeedInt elem) {
  CeedScalar *item = gather(fetch, array, field, comp, elem);
  Sum *sums = NEW(Sum, field.planes * field.size);
  for (CeedInt i = 0; i < field.planes * field.size; i++) sums[i] = sum_of(item[i]);
  free(item);
  return sums;
}

// Rounding errors in a chain of n additions grow as sqrt(n) times the sum of absolute terms. The
// largest such sum in the element sets the scale, because a sound change of basis (even-odd,
// Chebyshev) spreads error between its entries.
long double rounding_limit(const Sum *expected, CeedInt count, CeedInt chain) {
  long double scale = 0;
  for (CeedInt i = 0; i < count; i++) scale = fmaxl(scale, expected[i].magnitude);
  return 4 * sqrtl(chain) * EPSILON * scale;
}

static const char *verify_item(const Apply *apply, const Layout *layout, Arrays arrays,
                               CeedInt comp, CeedInt elem) {
  static char message[200];
  const CeedInt count = layout->v.planes * layout->v.size;
  CeedScalar *x = gather(arrays.fetch, arrays.x, layout->x, 0, elem);
  CeedScalar *v = gather(arrays.fetch, arrays.v, layout->v, comp, elem);
  Sum *u = gather_sums(arrays.fetch, arrays.u, layout->u, comp, elem);
  Sum *expected =
      gather_sums(arrays.fetch, apply->add ? arrays.v_before : NULL, layout->v, comp, elem);

  const CeedInt chain = reference_add(apply, layout, elem, x, u, expected);
  const long double limit = rounding_limit(expected, count, chain);
  CeedInt i = 0;
  while (i < count && fabsl(v[i] - expected[i].value) <= limit) i++;
  if (i < count)
    snprintf(message, sizeof message,
             "element %d, component %d, entry %d is %.17g, expected %.17Lg within %.2Lg", elem,
             comp, i, v[i], expected[i].value, limit);

  free(x);
  free(v);
  free(u);
  free(expected);
  return i < count ? message : NULL;
}

const char *verify(const Apply *apply, Arrays arrays, CeedInt max_elements) {
  const Layout layout = apply_layout(apply);
  const CeedSize last = apply->num_elem - 1;
  const CeedInt samples = apply->num_elem < max_elements ? apply->num_elem : max_elements;

  for (CeedInt sample = 0; sample < samples; sample++)
    for (CeedInt comp = 0; comp < layout.v.num_comp; comp++) {
      const CeedInt elem = samples > 1 ? last * sample / (samples - 1) : last;
      const char *wrong = verify_item(apply, &layout, arrays, comp, elem);
      if (wrong) return wrong;
    }
  return NULL;
}
