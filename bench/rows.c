#include "rows.h"

#include "mesh.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  Space space;
  Matrices matrices;
  bool at_points;
  OperatorKind operator_kind;
} Kind;

static const Kind kinds[] = {{"tensor", TENSOR, LAGRANGE, false, NO_OPERATOR},
                             {"collocated", TENSOR, COLLOCATED, false, NO_OPERATOR},
                             {"h1", H1, RANDOM, false, NO_OPERATOR},
                             {"hcurl", HCURL, RANDOM, false, NO_OPERATOR},
                             {"hdiv", HDIV, RANDOM, false, NO_OPERATOR},
                             {"points", TENSOR, LAGRANGE, true, NO_OPERATOR},
                             {"mass", TENSOR, LAGRANGE, false, MASS},
                             {"poisson", TENSOR, LAGRANGE, false, POISSON},
                             {"curlcurl", HCURL, RANDOM, false, CURL_CURL}};

typedef struct {
  const Options *options;
  Rows table;
  Shape previous;
  unsigned bases;
} Reader;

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

static void parse_mode(Row *row, const char *mode) {
  static const char *const modes[] = {"interp",     "deriv",     "interp_t", "deriv_t",
                                      "interp_add", "deriv_add", "weight"};
  if (row->operator_kind) {
    if (strcmp(mode, "apply")) die("%s: an operator's mode is 'apply'", row->key);
    row->deriv = row->operator_kind != MASS;
    return;
  }
  size_t m = 0;
  while (m < COUNT(modes) && strcmp(mode, modes[m])) m++;
  if (m == COUNT(modes)) die("unknown mode '%s'", mode);
  row->deriv = m % 2;
  row->add = m / 2 == 2;
  row->transpose = m / 2 == 1 || row->add;
  row->weight = m / 2 == 3;
}

static void parse_size(Row *row, char *size) {
  const size_t length = snprintf(row->size, sizeof row->size, "%s", size);
  if (!length) return;
  if (length >= sizeof row->size) die("%s: the size is too long", row->key);
  if (size[length - 1] == 'B') {
    size[length - 1] = '\0';
    row->traffic = number_in(size, 3e10);
  } else {
    row->num_elem = count_in(size, 2000000000);
  }
}

static void check_shape(const Row *row, const Kind *kind) {
  const Shape shape = row->shape;
  if (kind->matrices == COLLOCATED && (shape.P != shape.Q || shape.P < 2))
    die("%s: a collocated basis has P = Q >= 2", row->key);
  if (kind->at_points && row->weight) die("%s: points have no weights", row->key);
  if (row->operator_kind == CURL_CURL) {
    if (shape.topo != TET || shape.num_comp != 1 || !nedelec_degree(shape.P))
      die("%s: this operator is 3D, with one component and P = 6, 20, 45, 84...", row->key);
  } else if (row->operator_kind) {
    if (shape.topo != HEX || (shape.num_comp != 1 && shape.num_comp != 3) || shape.P < 2)
      die("%s: this operator is 3D, with one or three components and P >= 2", row->key);
  }
}

static Row parse(const Kind *kind, char *rest, bool has_size, bool uneven) {
  const bool tensor = kind->space == TENSOR;
  // A dense basis takes nothing but the dimension from its topology.
  const CeedElemTopology cubes[] = {LINE, QUAD, HEX}, simplices[] = {LINE, TRIANGLE, TET};
  const CeedInt dim = count_in(next_column(&rest), 3);
  const CeedInt P = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt Q = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt num_comp = count_in(next_column(&rest), 100);
  const char *points = next_column(&rest), *mode = next_column(&rest);

  Row row = {.shape = {kind->space, (tensor ? cubes : simplices)[dim - 1], P, Q, num_comp,
                       P > 1 ? kind->matrices : RANDOM},
             .operator_kind = kind->operator_kind};
  char count[16] = "";
  if (kind->at_points) {
    row.points_per_elem = uneven ? MAX_UNEVEN_POINTS : count_in(points, 1000000);
    snprintf(count, sizeof count, "%d", row.points_per_elem);
  }
  snprintf(row.key, sizeof row.key, "%s,%d,%d,%d,%d,%s,%s", kind->name, dim, P, Q, num_comp,
           kind->at_points && uneven ? "uneven" : count, mode);
  parse_mode(&row, mode);
  if (has_size && rest) parse_size(&row, strsep(&rest, ","));
  check_shape(&row, kind);
  return row;
}

static bool is_listed(Rows table, const Row *row) {
  for (const Row *other = table.rows; other < table.rows + table.count; other++)
    if (!strcmp(other->key, row->key) && !strcmp(other->set, row->set) &&
        !strcmp(other->size, row->size))
      return true;
  return false;
}

static void add_line(Reader *reader, char *line, const char *set, bool has_size) {
  const Options *options = reader->options;
  Rows *table = &reader->table;
  const Kind *kind = find_kind(next_column(&line));
  if (!is_selected(kind, options->kinds)) return;

  Row row = parse(kind, line, has_size, options->uneven);
  // The set is cut where its name would stop being one plain column of CSV.
  snprintf(row.set, sizeof row.set, "%.*s", (int)strcspn(set, ".,\"\r\n"), set);
  reader->bases += !shape_equal(row.shape, reader->previous);
  reader->previous = row.shape;
  if ((reader->bases - 1) % options->shard.count != options->shard.index) return;
  // Uneven counts make duplicates of rows that differed only in their points.
  if ((options->operators_only && !row.operator_kind) || is_listed(*table, &row)) return;

  table->rows = realloc(table->rows, (table->count + 1) * sizeof row);
  if (!table->rows) die("out of memory");
  table->rows[table->count++] = row;
}

static bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

static void add_file(Reader *reader, const char *path) {
  FILE *file = fopen(path, "r");
  char line[256];
  if (!file) die("%s: %s", path, strerror(errno));
  if (!fgets(line, sizeof line, file) || !starts_with(line, ROW_COLUMNS))
    die("%s does not start with " ROW_COLUMNS, path);

  const bool has_size = starts_with(line, ROW_COLUMNS ",size");
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\r\n")] = '\0';
    if (line[0] && line[0] != '#') add_line(reader, line, basename(path), has_size);
  }
  fclose(file);
}

Rows rows_read(const Options *options) {
  Reader reader = {.options = options};
  for (size_t i = 0; i < options->files.count; i++) add_file(&reader, options->files.items[i]);
  for (size_t i = 0; i < options->rows.count; i++) {
    char *line = strdup(options->rows.items[i]);
    add_line(&reader, line, "rows", true);
    free(line);
  }
  if (!reader.bases) die("no row is selected");
  return reader.table;
}

static bool share_basis(const Row *a, const Row *b) {
  return shape_equal(a->shape, b->shape) && !a->operator_kind && !b->operator_kind &&
         !a->size[0] == !b->size[0];
}

Span rows_group(Rows table, size_t first) {
  size_t end = first + 1;
  while (end < table.count && share_basis(&table.rows[first], &table.rows[end])) end++;
  return (Span){first, end};
}
