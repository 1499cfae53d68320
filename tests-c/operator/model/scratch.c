#include "scratch.h"

#include "testbed/common.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char folder[] = P_tmpdir "/ferroceed-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(const char *name) {
  static char path[PATH_MAX];

  if (!path[0] && (!mkdtemp(folder) || atexit(remove_folder))) die("cannot make %s", folder);
  snprintf(path, sizeof path, "%s/%s", folder, name);
  for (char *slash = &path[strlen(folder)]; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  return path;
}

const char *scratch_write(const char *name, const char *text) {
  const char *path = scratch_path(name);
  FILE *file = fopen(path, "w");
  if (!file || fputs(text, file) < 0 || fclose(file)) die("cannot write %s", path);
  return path;
}
