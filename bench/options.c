#include "options.h"

#include "kinds.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: bench [OPTION]... RESOURCE\n"
    "Times bases and operators and checks their answers. Writes CSV to stdout, progress to "
    "stderr.\n"
    "  --shapes FILE     the rows to run; may be repeated (default bench/shapes.csv and\n"
    "                    bench/operators.csv). bench/sweep.csv has many more operators.\n"
    "  --all             shapes.csv, more-shapes.csv, sizes.csv and operators.csv in bench/\n"
    "  --row ROW         a row such as tensor,3,5,6,1,,deriv_t; may be repeated\n"
    "  --kinds LIST      only these kinds, such as tensor,mass\n"
    "  --operators       only operators\n"
    "  --families LIST   only operators of these families, such as tensor,small\n"
    "  --traffic BYTES   read and written by one apply, unless its row has a size (default 1e9)\n"
    "  --elements N      a fixed number of elements instead, for every row\n"
    "  --max-elements N  at most so many, unless --elements is given\n"
    "  --uneven          0 to 64 points in each element, whatever the row says\n"
    "  --shard I/N       only every Nth basis, starting with the Ith\n"
    "  --workers N       processes that compile side by side, and take turns to time (default 1)\n"
    "  --memory BYTES    that their operators may hold at once (default: what the device has)\n"
    "  --timeout SECONDS gives up on a row after this, or on a basis's compile after 5 times it "
    "(30)\n"
    "  --check-only      check every row and time nothing\n"
    "  --profile         the same, with one apply a row, in this process and with no timeout\n"
    "A row is kind,dim,P,Q,num_comp,points_per_elem,mode, and then size,numbering,family if "
    "wanted.\n"
    "  points_per_elem   a count, or for an operator 'surface': half empty, and a few crowded\n"
    "  mode              of a basis: interp, deriv or weight; after the first two, _t is the\n"
    "                    transpose and _add is ApplyAdd. Of an operator: apply; apply_t for a\n"
    "                    transfer's transpose; step to also time creating it anew at points.\n"
    "  size              a number of elements, or bytes as in 1e9B\n"
    "  numbering         of an operator's mesh: rows (the default), first-met, curve or shuffled\n"
    "  family            the table that an operator goes in (default tensor, dense or points)\n"
    "Exits with 77 if libCEED lacks the resource, or if --operators leaves no row.";

double number_in(const char *text, double limit) {
  char *end;
  const double value = strtod(text, &end);
  if (*end || !(value >= 1 && value <= limit)) die("'%s' is not between 1 and %g", text, limit);
  return value;
}

static void append(Texts *texts, const char *text) {
  texts->items = realloc(texts->items, (texts->count + 1) * sizeof text);
  if (!texts->items) die("out of memory");
  texts->items[texts->count++] = text;
}

Options options_parse(int argc, char **argv) {
  static const char *const files[] = {"bench/shapes.csv", "bench/more-shapes.csv",
                                      "bench/sizes.csv", "bench/operators.csv"};
  static const struct option known[] = {
      {"shapes", required_argument, NULL, 'f'},   {"all", no_argument, NULL, 'a'},
      {"row", required_argument, NULL, 'r'},      {"kinds", required_argument, NULL, 'k'},
      {"operators", no_argument, NULL, 'o'},      {"traffic", required_argument, NULL, 't'},
      {"elements", required_argument, NULL, 'e'}, {"max-elements", required_argument, NULL, 'm'},
      {"shard", required_argument, NULL, 's'},    {"workers", required_argument, NULL, 'w'},
      {"timeout", required_argument, NULL, 'l'},  {"uneven", no_argument, NULL, 'u'},
      {"check-only", no_argument, NULL, 'c'},     {"profile", no_argument, NULL, 'p'},
      {"families", required_argument, NULL, 'g'}, {"memory", required_argument, NULL, 'y'},
      {"help", no_argument, NULL, 'h'},           {0}};
  Options options = {
      .traffic = 1e9, .max_elements = 2e9, .workers = 1, .timeout = 30, .shard = {0, 1}};
  bool profile = false;

  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    switch (option) {
    case 'f': append(&options.files, optarg); break;
    case 'a':
      for (size_t i = 0; i < COUNT(files); i++) append(&options.files, files[i]);
      break;
    case 'r': append(&options.rows, optarg); break;
    case 'k': options.kinds = optarg; break;
    case 'o': options.operators_only = true; break;
    case 'g': options.families = optarg, options.operators_only = true; break;
    case 'y': options.memory = number_in(optarg, 1e15); break;
    case 't': options.traffic = number_in(optarg, 3e10); break;
    case 'e': options.num_elem = number_in(optarg, 2e9); break;
    case 'm': options.max_elements = number_in(optarg, 2e9); break;
    case 's': options.shard = shard_parse(optarg); break;
    case 'w': options.workers = number_in(optarg, MAX_WORKERS); break;
    case 'l': options.timeout = number_in(optarg, 1e6); break;
    case 'u': options.uneven = true; break;
    case 'c': options.check_only = true; break;
    case 'p': options.check_only = profile = true; break;
    case 'h': puts(usage), print_kinds(); exit(0);
    default: die("%s", usage);
    }
  }
  if (optind != argc - 1) die("%s", usage);
  if (profile) options.workers = 0;
  if (!options.files.count && !options.rows.count) {
    append(&options.files, files[0]);
    append(&options.files, files[COUNT(files) - 1]);
  }
  options.resource = argv[optind];
  return options;
}
