// Makes module.c run in its constructor too: by itself, or with JOINED set in a thread that it
// waits for.
#include <pthread.h>
#include <stdlib.h>

void run(void);

static void *run_in_thread(void *unused) { return run(), unused; }

__attribute__((constructor)) static void at_load(void) {
  pthread_t thread;
  if (!getenv("JOINED")) run();
  else if (pthread_create(&thread, NULL, run_in_thread, NULL) || pthread_join(thread, NULL))
    abort();
}
