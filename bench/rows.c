#include "rows.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  Space space;
  bool at_points;
} Kind;

static const Kind kinds[] = {{"tensor", TENSOR, false},
                             {"h1", H1, false},
                             {"hcurl", HCURL, false},
                             {"hdiv", HDIV, false},
                             {"points", TENSOR, true}};
static const char *const modes[] = {"interp", "interp_t", "deriv", "deriv_t"};

static const Kind *find_kind(const char *name) {
  for (size_t i = 0; i < COUNT(kinds); i++)
    if (!strcmp(name, kinds[i].name)) return &kinds[i];
  die("unknown kind '%s'", name);
}

static bool is_selected(const Kind *kind, const char *list) {
  if (!list) return true;
  char *copy = strdup(list), *rest = copy;
  bool selected = false;
  while (rest) selected |= find_kind(strsep(&rest, ",")) == kind;
  free(copy);
  return selected;
}

static const char *next_column(char **rest) {
  if (!*rest) die("a row has fewer columns than " ROW_COLUMNS);
  return strsep(rest, ",");
}

static CeedInt count_in(const char *column, CeedInt limit) {
  char *end;
  const long value = strtol(column, &end, 10);
  if (*end || value < 1 || value > limit) die("'%s' is not between 1 and %d", column, limit);
  return value;
}

static Row parse(const Kind *kind, char *rest, bool uneven) {
  const bool tensor = kind->space == TENSOR;
  const CeedElemTopology cubes[] = {LINE, QUAD, HEX}, simplices[] = {LINE, TRIANGLE, TET};
  const CeedInt dim = count_in(next_column(&rest), 3);
  const CeedInt P = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt Q = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt num_comp = count_in(next_column(&rest), 100);
  const char *points = next_column(&rest), *mode = next_column(&rest);

  size_t m = 0;
  while (m < COUNT(modes) && strcmp(mode, modes[m])) m++;
  if (m == COUNT(modes)) die("unknown mode '%s'", mode);

  Row row = {.shape = {kind->space, (tensor ? cubes : simplices)[dim - 1], P, Q, num_comp,
                       tensor && P > 1 ? LAGRANGE : RANDOM},
             .deriv = m / 2,
             .transpose = m % 2};
  if (kind->at_points) {
    row.points_per_elem = uneven ? MAX_UNEVEN_POINTS : count_in(points, 1000000);
    if (uneven) points = "uneven";
  }
  snprintf(row.key, sizeof row.key, "%s,%d,%d,%d,%d,%s,%s", kind->name, dim, P, Q, num_comp, points,
           mode);
  return row;
}

static bool is_listed(Rows table, const Row *row) {
  for (size_t i = 0; i < table.count; i++)
    if (!strcmp(table.rows[i].key, row->key)) return true;
  return false;
}

Rows rows_read(const Options *options) {
  FILE *file = fopen(options->shapes_file, "r");
  char line[256];
  if (!file) die("%s: %s", options->shapes_file, strerror(errno));
  if (!fgets(line, sizeof line, file) || strncmp(line, ROW_COLUMNS, strlen(ROW_COLUMNS)))
    die("%s does not start with " ROW_COLUMNS, options->shapes_file);

  Rows table = {0};
  Row previous = {0};
  unsigned bases = 0;
  while (fgets(line, sizeof line, file)) {
    char *rest = line;
    line[strcspn(line, "\r\n")] = '\0';
    if (!line[0]) continue;
    const Kind *kind = find_kind(next_column(&rest));
    if (!is_selected(kind, options->kinds)) continue;

    Row row = parse(kind, rest, options->uneven);
    bases += !shape_equal(row.shape, previous.shape);
    previous = row;
    // Uneven counts make twins of rows that differed only in their points.
    if ((bases - 1) % options->shard.count != options->shard.index || is_listed(table, &row))
      continue;

    table.rows = realloc(table.rows, (table.count + 1) * sizeof row);
    if (!table.rows) die("out of memory");
    table.rows[table.count++] = row;
  }
  fclose(file);
  if (!bases) die("no row of %s is selected", options->shapes_file);
  return table;
}
