#include "rows.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A file has as many of these as its heading names.
static const char *const optional_columns[] = {"size", "numbering", "family"};

typedef struct {
  const Options *options;
  Rows seen, table; // before and after the last of the options that select rows
  Shape previous;
  unsigned bases;
} Reader;

// Whether a list with commas holds the word. No list holds every word.
static bool is_in(const char *list, const char *word) {
  if (!list) return true;
  char *copy = strdup(list), *rest = copy;
  bool found = false;
  while (rest) found |= !strcmp(strsep(&rest, ","), word);
  free(copy);
  return found;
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

static void parse_operator_mode(Row *row, const char *mode) {
  row->transpose = row->kind->law == PROLONGATION && !strcmp(mode, "apply_t");
  row->step = row->kind->at_points && !strcmp(mode, "step");
  if (!row->transpose && !row->step && strcmp(mode, "apply"))
    die("%s: an operator's mode is 'apply', or 'apply_t' for a transfer, or 'step' at points",
        row->key);
}

static void parse_basis_mode(Row *row, const char *mode) {
  static const char *const modes[] = {"interp",     "deriv",     "interp_t", "deriv_t",
                                      "interp_add", "deriv_add", "weight"};
  size_t m = 0;
  while (m < COUNT(modes) && strcmp(mode, modes[m])) m++;
  if (m == COUNT(modes)) die("unknown mode '%s'", mode);
  row->deriv = m % 2;
  row->add = m / 2 == 2;
  row->transpose = m / 2 == 1 || row->add;
  row->weight = m / 2 == 3;
  if (row->kind->at_points && row->weight) die("%s: points have no weights", row->key);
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

static void parse_numbering(Row *row, const char *name) {
  if (!name[0]) return;
  if (!row->kind->is_operator) die("%s: only an operator has a numbering", row->key);
  while (row->numbering < NUMBERINGS && strcmp(name, numbering_names[row->numbering]))
    row->numbering++;
  if (row->numbering == NUMBERINGS) die("%s: unknown numbering '%s'", row->key, name);
}

static void parse_family(Row *row, const char *name) {
  if (name[0] && !row->kind->is_operator) die("%s: only an operator has a family", row->key);
  if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")] ||
      strlen(name) >= sizeof row->family)
    die("%s: the family '%s' is not a short word in lower case", row->key, name);
  strcpy(row->family, name[0] ? name : kind_family(row->kind));
}

// Returns the column as it goes in the row's key.
static const char *parse_points(Row *row, const char *points, bool uneven) {
  static char count[16];
  if (!row->kind->at_points) return "";
  if (uneven) {
    row->spread = UNEVEN;
    row->points_per_elem = MAX_UNEVEN_POINTS;
    return "uneven";
  }
  if (row->kind->is_operator && !strcmp(points, "surface")) {
    row->spread = FREE_SURFACE;
    row->points_per_elem = CROWDED_POINTS;
    return points;
  }
  row->points_per_elem = count_in(points, 1000000);
  snprintf(count, sizeof count, "%d", row->points_per_elem);
  return count;
}

static Row parse(const Kind *kind, char *rest, size_t num_optional, bool uneven) {
  const bool tensor = kind->space == TENSOR;
  // A dense basis takes nothing but the dimension from its topology.
  const CeedElemTopology cubes[] = {LINE, QUAD, HEX}, simplices[] = {LINE, TRIANGLE, TET};
  const CeedInt dim = count_in(next_column(&rest), 3);
  const CeedInt P = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt Q = count_in(next_column(&rest), tensor ? 200 : 10000);
  const CeedInt num_comp = count_in(next_column(&rest), 100);
  const char *points = next_column(&rest), *mode = next_column(&rest);

  Row row = {.kind = kind,
             .shape = {kind->space, (kind->on_cubes ? cubes : simplices)[dim - 1], P, Q, num_comp,
                       P > 1 ? kind->matrices : RANDOM}};
  points = parse_points(&row, points, uneven);
  snprintf(row.key, sizeof row.key, "%s,%d,%d,%d,%d,%s,%s", kind->name, dim, P, Q, num_comp, points,
           mode);
  (kind->is_operator ? parse_operator_mode : parse_basis_mode)(&row, mode);

  char absent[] = "", *optional[COUNT(optional_columns)];
  for (size_t i = 0; i < COUNT(optional); i++)
    optional[i] = rest && i < num_optional ? strsep(&rest, ",") : absent;
  parse_size(&row, optional[0]);
  parse_numbering(&row, optional[1]);
  parse_family(&row, optional[2]);

  const char *reason = kind_refuses(kind, row.shape);
  if (reason) die("%s: %s", row.key, reason);
  return row;
}

static bool is_listed(Rows table, const Row *row) {
  for (const Row *other = table.rows; other < table.rows + table.count; other++)
    if (!strcmp(other->key, row->key) && !strcmp(other->set, row->set) &&
        !strcmp(other->size, row->size) && other->numbering == row->numbering)
      return true;
  return false;
}

static void append_row(Rows *table, const Row *row) {
  table->rows = realloc(table->rows, (table->count + 1) * sizeof *row);
  if (!table->rows) die("out of memory");
  table->rows[table->count++] = *row;
}

static void add_line(Reader *reader, char *line, const char *set, size_t num_optional) {
  const Options *options = reader->options;
  const Kind *kind = kind_named(next_column(&line));
  if (!is_in(options->kinds, kind->name)) return;

  Row row = parse(kind, line, num_optional, options->uneven);
  // The set is cut where its name would stop being one plain column of CSV.
  snprintf(row.set, sizeof row.set, "%.*s", (int)strcspn(set, ".,\"\r\n"), set);
  append_row(&reader->seen, &row);
  reader->bases += !shape_equal(row.shape, reader->previous);
  reader->previous = row.shape;
  if ((reader->bases - 1) % options->shard.count != options->shard.index) return;
  if (options->operators_only && !kind->is_operator) return;
  // Uneven counts make duplicates of rows that differed only in their points.
  if (is_in(options->families, row.family) && !is_listed(reader->table, &row))
    append_row(&reader->table, &row);
}

static bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

static size_t count_optional_columns(const char *heading) {
  size_t count = 0;
  while (count < COUNT(optional_columns) && *heading++ == ',' &&
         starts_with(heading, optional_columns[count]))
    heading += strlen(optional_columns[count++]);
  return count;
}

static void add_file(Reader *reader, const char *path) {
  FILE *file = fopen(path, "r");
  char line[256];
  if (!file) die("%s: %s", path, strerror(errno));
  if (!fgets(line, sizeof line, file) || !starts_with(line, ROW_COLUMNS))
    die("%s does not start with " ROW_COLUMNS, path);

  const size_t num_optional = count_optional_columns(line + strlen(ROW_COLUMNS));
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\r\n")] = '\0';
    if (line[0] && line[0] != '#') add_line(reader, line, basename(path), num_optional);
  }
  fclose(file);
}

static void check_kinds(const char *list) {
  char *copy = strdup(list), *rest = copy;
  while (rest) kind_named(strsep(&rest, ","));
  free(copy);
}

static void check_families(const char *list, Rows seen) {
  char *copy = strdup(list), *rest = copy;
  while (rest) {
    const char *name = strsep(&rest, ",");
    size_t i = 0;
    while (i < seen.count && strcmp(seen.rows[i].family, name)) i++;
    if (i == seen.count) die("no row is of the family '%s'", name);
  }
  free(copy);
}

Rows rows_read(const Options *options) {
  Reader reader = {.options = options};
  if (options->kinds) check_kinds(options->kinds);
  for (size_t i = 0; i < options->files.count; i++) add_file(&reader, options->files.items[i]);
  for (size_t i = 0; i < options->rows.count; i++) {
    char *line = strdup(options->rows.items[i]);
    add_line(&reader, line, "rows", COUNT(optional_columns));
    free(line);
  }
  if (!reader.bases) die("no row is selected");
  if (options->families) check_families(options->families, reader.seen);
  free(reader.seen.rows);
  return reader.table;
}

const char *row_name(const Row *row) {
  static char name[sizeof row->key + sizeof row->size + 16];
  const bool has_numbering = row->numbering != IN_ROWS;
  snprintf(name, sizeof name, "%s%s%s%s%s", row->key, row->size[0] || has_numbering ? "," : "",
           row->size, has_numbering ? "," : "",
           has_numbering ? numbering_names[row->numbering] : "");
  return name;
}

static bool share_basis(const Row *a, const Row *b) {
  return shape_equal(a->shape, b->shape) && !a->kind->is_operator && !b->kind->is_operator &&
         !a->size[0] == !b->size[0];
}

Span rows_group(Rows table, size_t first) {
  size_t end = first + 1;
  while (end < table.count && share_basis(&table.rows[first], &table.rows[end])) end++;
  return (Span){first, end};
}
