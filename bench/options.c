#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: bench [OPTION]... RESOURCE\n"
    "Times basis applies and checks their answers. Writes CSV to stdout, progress to stderr.\n"
    "  --shapes FILE    the rows to run (default bench/shapes.csv)\n"
    "  --kinds LIST     only these of tensor,h1,hcurl,hdiv,points\n"
    "  --traffic BYTES  read and written by one apply (default 1e9)\n"
    "  --elements N     a fixed number of elements instead\n"
    "  --uneven         0 to 64 points in each element, whatever the row says\n"
    "  --shard I/N      only every Nth basis, starting with the Ith\n"
    "  --check-only     apply once and time nothing, which fills the compilers' caches\n"
    "Exits with 77 if libCEED lacks the resource.";

static double positive(const char *text, double limit) {
  char *end;
  const double value = strtod(text, &end);
  if (*end || !(value >= 1 && value <= limit)) die("'%s' is not between 1 and %g", text, limit);
  return value;
}

Options options_parse(int argc, char **argv) {
  static const struct option known[] = {{"shapes", required_argument, NULL, 'f'},
                                        {"kinds", required_argument, NULL, 'k'},
                                        {"traffic", required_argument, NULL, 't'},
                                        {"elements", required_argument, NULL, 'e'},
                                        {"shard", required_argument, NULL, 's'},
                                        {"uneven", no_argument, NULL, 'u'},
                                        {"check-only", no_argument, NULL, 'c'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  Options options = {.shapes_file = "bench/shapes.csv", .traffic = 1e9, .shard = {0, 1}};

  for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
    switch (option) {
    case 'f': options.shapes_file = optarg; break;
    case 'k': options.kinds = optarg; break;
    case 't': options.traffic = positive(optarg, 3e10); break;
    case 'e': options.num_elem = positive(optarg, 2e9); break;
    case 's': options.shard = shard_parse(optarg); break;
    case 'u': options.uneven = true; break;
    case 'c': options.check_only = true; break;
    case 'h': puts(usage); exit(0);
    default: die("%s", usage);
    }
  }
  if (optind != argc - 1) die("%s", usage);
  options.resource = argv[optind];
  return options;
}
