// Preloaded, makes the file system fail as FAULT says: no_locks, full or read_only.
// It prints the fault when it strikes, so that a test can tell that it did.
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool strikes(const char *fault, int error) {
  const char *chosen = getenv("FAULT");
  if (!chosen || strcmp(chosen, fault)) return false;
  fputs(fault, stderr);
  errno = error;
  return true;
}

static bool is_cache_file(int file) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".kernel");
}

int flock(int file, int operation) {
  return strikes("no_locks", ENOLCK) ? -1 : syscall(SYS_flock, file, operation);
}

// The first hundred bytes fit.
ssize_t write(int file, const void *bytes, size_t count) {
  if (is_cache_file(file)) {
    if (lseek(file, 0, SEEK_CUR) == 0) count = count < 100 ? count : 100;
    else if (strikes("full", ENOSPC)) return -1;
  }
  return syscall(SYS_write, file, bytes, count);
}

int mkdir(const char *path, mode_t mode) {
  if (strstr(path, "/home/") && strikes("read_only", EROFS)) return -1;
  return syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}
