// QFunctions as people write them, for the resources that compile the source. Each multiplies its
// input by a factor that only its source knows.
#include "model/check.h"
#include "model/host.h"
#include "model/scratch.h"

#include <limits.h>
#include <stdio.h>

#define START(name) "CEED_QFUNCTION(" name ")(void *ctx, const CeedInt count,\n" ARRAYS
#define ARRAYS "    const CeedScalar *const *in, CeedScalar *const *out) {\n"
#define TIMES(factor)                                                                              \
  "  for (CeedInt i = 0; i < 2 * count; i++) out[0][i] = (" factor ") * in[0][i];\n"               \
  "  return 0;\n}\n"
#define FUNCTION(factor) START("Multiple") TIMES(factor)

typedef struct {
  const char *name, *text;
} File;

typedef struct {
  const char *name;
  double factor;
  File files[7]; // the first holds the QFunction
  const char *function;
  bool needs_main;
  Rank rank;
} Source;

// clang-format off
static const Source sources[] = {
    {"nested, repeated, oddly spaced and .. includes", 2 * 3 * 5 * 7,
     {{"nested/top/q.h",
       "#include <ceed.h>\n"
       "#ifndef CEED_RUNNING_JIT_PASS\n#include <math.h>\n#endif\n"
       "  #  include   \"left/part.h\"  // a comment\n"
       "#include\"right/part.h\"\n"
       "#include \"../top/./left/part.h\"\n" FUNCTION("left() * right() * COMMON * 7")},
      {"nested/top/left/part.h",
       "#ifndef LEFT_H\n#define LEFT_H\n#include \"value.h\"\n#include \"../../common.h\"\n"
       "CEED_QFUNCTION_HELPER CeedScalar left(void) { return LEFT; }\n#endif\n"},
      {"nested/top/right/part.h",
       "#include \"value.h\"\n#include \"../../common.h\"\n"
       "CEED_QFUNCTION_HELPER CeedScalar right(void) { return RIGHT; }\n"},
      {"nested/top/left/value.h", "#define LEFT 2\n"},
      {"nested/top/right/value.h", "#define RIGHT 3\n"},
      {"nested/common.h", "#ifndef COMMON_H\n#define COMMON_H\nenum { COMMON = 5 };\n#endif\n"}},
     .rank = CORE},

    {"Windows line ends, accents, no last line end, and a folder with odd characters", 6,
     {{"my project's $HOME (v2)/q.h",
       "// na\xc3\xafve, and in Latin-1 na\xefve\r\n#include \"a value.h\"\r\n"
       "#define TWICE(x) \\\r\n\t(2 * (x))\r\n" FUNCTION("TWICE(VALUE)") "// the end"},
      {"my project's $HOME (v2)/a value.h", "#define VALUE 3\r\n// the end"}}, .rank = EXTRA},

    // The factor counts the right answers. No compiler can work them out ahead.
    {"maths functions", 16,
     {{"maths.h",
       "CEED_QFUNCTION_HELPER int is(CeedScalar a, CeedScalar b) { return fabs(a - b) < 1e-4; }\n"
       "CEED_QFUNCTION_HELPER int count_right(double t) {\n"
       "  return is(sqrt(t), 0.70711) + is(cbrt(t), 0.79370) + is(pow(t, 2.5), 0.17678) +\n"
       "    is(exp(t), 1.64872) + is(log(t), -0.69315) + is(log1p(t), 0.40547) +\n"
       "    is(sin(t), 0.47943) + is(cos(t), 0.87758) + is(tanh(t), 0.46212) +\n"
       "    is(acos(t), 1.04720) + is(atan2(t, 1.0), 0.46365) + is(erf(t), 0.52050) +\n"
       "    is(fmax(t, 1.0), 1) + is(floor(t), 0) + is(copysign(t, -1.0), -0.5) +\n"
       "    is(sqrtf((float)t), 0.70711);\n}\n" FUNCTION("count_right(0.5 + 0 * in[0][i])")}},
     .rank = EXTRA},

    {"casts to arrays of variable length", 3,
     {{"arrays.h",
       "CEED_QFUNCTION(Multiple)(void *ctx, const CeedInt Q,\n" ARRAYS
       "  const CeedScalar (*u)[CEED_Q_VLA] = (const CeedScalar (*)[CEED_Q_VLA])in[0];\n"
       "  CeedScalar (*v)[2][CEED_Q_VLA] = (CeedScalar (*)[2][CEED_Q_VLA])out[0];\n"
       "  CeedPragmaSIMD for (CeedInt q = 0; q < Q; q++)\n"
       "    for (CeedSize c = 0; c < 2; c++) v[0][c][q] = 3 * u[c][q];\n"
       "  return CEED_EPSILON < 1 && ctx == NULL ? CEED_ERROR_SUCCESS : CEED_ERROR_MAJOR;\n}\n"}},
     .rank = EXTRA},

    {"templates, and a helper with no qualifier", 24,
     {{"templates.h",
       "namespace maths {\n"
       "template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; };\n"
       "template <> struct Factorial<0> { static constexpr int value = 1; };\n}\n"
       "template <int N, class T> CEED_QFUNCTION_HELPER T times(T x) { return N * x; }\n"
       "static CeedScalar plain(CeedScalar x) { return times<maths::Factorial<4>::value>(x); }\n"
       FUNCTION("plain(1)")}}, .rank = EXTRA},

    {"names that ferroceed might use too", 2 * 3 * 5,
     {{"names.h",
       "typedef int Scalar;\ntypedef unsigned uint32_t;\n"
       "struct Plan { Scalar P, Q; };\nstruct Matrix { Plan Args; };\n"
       "enum { DIM = 2, WARP_SIZE, Kernel, Global, THREADS, Field, QFunction };\n"
       "CEED_QFUNCTION_HELPER Scalar barrier(void) { return 5; }\n"
       "CEED_QFUNCTION_HELPER Scalar thread_id(void) { return Matrix{{DIM, WARP_SIZE}}.Args.Q; }\n"
       START("run") TIMES("DIM * thread_id() * barrier()")}}, "run", .rank = CORE},

    {"macros that ferroceed might use as names", 2 * 3 * 5 * 7,
     {{"macros.h",
       "#define P 2\n#define Q 3\n#define DIM 5\n#define N 1\n#define T 1\n#define M_PI 3.14\n"
       "#define Plan 1\n#define Scalar float\n#define Matrix 7\n#define Args 1\n#define Kernel 1\n"
       "#define barrier() 1\n#define run 1\n#define min(a, b) ((a) < (b) ? (a) : (b))\n"
       "#define size 1\n#define x 1\n#define args 1\n#define context 1\n"
       FUNCTION("(Scalar)P * Q * DIM * Matrix * Plan * barrier()")}}, .rank = EXTRA},

    {"includes in a circle, in comments, and in dead branches", 2 * 3,
     {{"circle/q.h",
       "#pragma once\n#include <ceed/types.h>\n#include \"a.h\"\n#include \"../circle/a.h\"\n"
       "// #include \"absent.h\"\n/*\n#include \"absent.h\"\n*/\n"
       "#if 0\n#include \"absent.h\"\n#include <absent.h>\n#endif\n"
       "#\tinclude /* between */ \"b.h\"\n" FUNCTION("A * B")},
      {"circle/a.h", "#pragma once\n#include \"b.h\"\nenum { A = 2 };\n"},
      {"circle/b.h", "#pragma once\n#include \"a.h\"\nenum { B = 3 };\n"}}, .needs_main = true},
};

// The QFunctions' own files are alike, down to the spelling of the include.
static const Source twins[] = {
    {"", 2, {{"first/q.h", "#include \"value.h\"\n" FUNCTION("VALUE")},
             {"first/value.h", "#define VALUE 2\n"}}, .rank = EXTRA},
    {"", 3, {{"second/q.h", "#include \"value.h\"\n" FUNCTION("VALUE")},
             {"second/value.h", "#define VALUE 3\n"}}, .rank = EXTRA},
};

static const Source beneath_root = {
    "", 5, {{"root/library/q.h", "#include \"value.h\"\n" FUNCTION("VALUE")},
            {"root/library/value.h", "#define VALUE 5\n"}}, .rank = EXTRA};

static const Source edited = {
    "", 2, {{"edited/q.h", "#include \"value.h\"\n" FUNCTION("VALUE")},
            {"edited/value.h", "#define VALUE 2\n"}}, .rank = EXTRA};

static const Source with_defines = {
    "", 0, {{"defines/q.h", "#include <angled.h>\n#include \"quoted.h\"\n#include \"near.h\"\n"
                            "#ifdef FLAG\n" FUNCTION("ANGLED * QUOTED * NEAR * (DEFINED)") "#endif\n"},
            {"defines/near.h", "#define NEAR 2\n"},
            {"headers/near.h", "#error the one beside the including file comes first\n"},
            {"headers/angled.h", "#define ANGLED 3\n"},
            {"headers/quoted.h", "#define QUOTED 5\n"}}, .rank = EXTRA};
// clang-format on

// Writes the files. The Spec refers to `location`.
static Spec spec_for(const Source *source, char location[PATH_MAX]) {
  for (const File *file = source->files; file->name; file++) scratch_write(file->name, file->text);
  snprintf(location, PATH_MAX, "%s:%s", scratch_path(source->files[0].name),
           source->function ? source->function : "Multiple");
  return spec_of_source(location, source->factor);
}

static void test_twins(Ceed ceed) {
  char locations[2][PATH_MAX];
  const Spec parts[] = {spec_for(&twins[0], locations[0]), spec_for(&twins[1], locations[1])};
  run_composite_case(ceed, EXTRA, "two QFunctions of one name", parts, 2, check_one_call);
}

static void test_root(void) {
  char location[PATH_MAX];
  Spec spec = spec_for(&beneath_root, location);
  Ceed ceed = ceed_open(test_resource());

  spec.source = "library/q.h:Multiple";
  MUST(CeedAddJitSourceRoot(ceed, scratch_path("root/")));
  run_case(ceed, EXTRA, "a path beneath a JIT root", &spec, check_one_call);
  MUST(CeedDestroy(&ceed));
}

// Only the main branch's gen reads the files again for each operator.
static void edit_between_steps(Problem *problem) {
  check_call(problem, APPLY);
  scratch_write(edited.files[1].name, "#define VALUE 3\n");
  if (HOST_IS_MAIN && resource_is_gen(test_resource())) problem->parts[0].function->spec.factor = 3;
  problem_next_step(problem, QUADRATURE);
  check_call(problem, APPLY);
}

static void test_edit(Ceed ceed) {
  char location[PATH_MAX];
  const Spec spec = spec_for(&edited, location);
  run_case(ceed, EXTRA, "a new operator for a QFunction whose header has changed", &spec,
           edit_between_steps);
}

// They may come as late as this.
static void add_defines(Problem *problem) {
  char define[64];
  snprintf(define, sizeof define, "DEFINED=%g + 1", problem->parts[0].spec.factor / 30 - 1);
  MUST(CeedAddJitSourceRoot(problem->ceed, scratch_path("headers/")));
  MUST(CeedAddJitDefine(problem->ceed, "FLAG"));
  MUST(CeedAddJitDefine(problem->ceed, define));
  check_call(problem, APPLY);
}

static void test_defines(void) {
  static const char name[] = "JIT roots, and a define that differs between two Ceeds";
  if (!HOST_IS_MAIN) {
    skip_case(name, "libCEED 0.12 has no JIT defines");
    return;
  }
  if (!test_selects(false)) return;
  test_case("%s", name);
  for (int defined = 7; defined <= 8; defined++) {
    char location[PATH_MAX];
    Spec spec = spec_for(&with_defines, location);
    Ceed ceed = ceed_open(test_resource());
    spec.factor = 30 * defined;
    Problem *problem = problem_create(ceed, &spec, 1);
    add_defines(problem);
    problem_destroy(problem);
    MUST(CeedDestroy(&ceed));
  }
}

static void test(Ceed ceed) {
  for (const Source *source = sources; source < sources + COUNT(sources); source++) {
    char location[PATH_MAX];
    const Spec spec = spec_for(source, location);
    if (source->needs_main && !HOST_IS_MAIN)
      skip_case(source->name, "libCEED 0.12 follows every include, whatever surrounds it");
    else run_case(ceed, source->rank, source->name, &spec, check_one_call);
  }
  test_twins(ceed);
  test_edit(ceed);
  test_root();
  test_defines();
}

int main(int argc, char **argv) { return test_each_resource(argc, argv, test); }
