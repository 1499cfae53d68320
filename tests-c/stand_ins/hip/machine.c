// Runs a launch one block at a time, with a fiber for each thread.
#undef _FORTIFY_SOURCE // it forbids jumps between stacks
#include "machine.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 << 10, POISON = 0xff };

StandInLaunch stand_in_launch;

static struct {
  jmp_buf place;
  bool exists, is_done;
  unsigned exchanges;
} fibers[STAND_IN_MOST_THREADS];

static jmp_buf scheduler;

// swapcontext would cost a system call at every switch.
static void give_way(void) {
  if (!_setjmp(fibers[stand_in_launch.thread].place)) _longjmp(scheduler, 1);
}

static void serve_launches(void) {
  for (;;) {
    stand_in_launch.kernel();
    fibers[stand_in_launch.thread].is_done = true;
    give_way();
  }
}

static void take_turn(void) {
  static ucontext_t start;
  if (_setjmp(scheduler)) return;
  if (fibers[stand_in_launch.thread].exists) _longjmp(fibers[stand_in_launch.thread].place, 1);
  fibers[stand_in_launch.thread].exists = true;
  getcontext(&start);
  start.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
  if (!start.uc_stack.ss_sp) abort();
  makecontext(&start, serve_launches, 0);
  setcontext(&start);
}

typedef struct {
  unsigned waiting, round;
} Meeting;

static void meet(Meeting *meeting, unsigned count) {
  const unsigned round = meeting->round;
  if (++meeting->waiting == count) *meeting = (Meeting){0, round + 1};
  while (meeting->round == round) give_way();
}

void stand_in_barrier(void) {
  static Meeting block;
  meet(&block, stand_in_launch.threads);
}

// Two sets alternate, so a lane that runs ahead cannot overwrite what another has yet to read.
const double *stand_in_exchange(double value) {
  static Meeting wavefronts[STAND_IN_MOST_THREADS];
  static double values[2][STAND_IN_MOST_THREADS];
  const unsigned thread = stand_in_launch.thread, width = stand_in_launch.wavefront;
  double *set = values[fibers[thread].exchanges++ % 2];
  set[thread] = value;
  meet(&wavefronts[thread / width], width);
  return &set[thread / width * width];
}

static void run_block(void) {
  StandInLaunch *launch = &stand_in_launch;
  memset(launch->lds, POISON, launch->lds_bytes);
  for (unsigned i = 0; i < launch->threads; i++) fibers[i].is_done = false, fibers[i].exchanges = 0;
  for (unsigned running = launch->threads; running > 0;)
    for (launch->thread = 0; launch->thread < launch->threads; launch->thread++) {
      if (fibers[launch->thread].is_done) continue;
      take_turn();
      running -= fibers[launch->thread].is_done;
    }
}

int stand_in_run(StandInLaunch launch) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  bool stayed_inside = true;

  pthread_mutex_lock(&lock);
  stand_in_launch = launch;
  memset(launch.lds, POISON, STAND_IN_LDS_BYTES);
  for (stand_in_launch.block = stand_in_has_fault("lost_block");
       stand_in_launch.block < launch.blocks; stand_in_launch.block++)
    run_block();
  for (unsigned i = launch.lds_bytes; i < STAND_IN_LDS_BYTES; i++)
    stayed_inside &= launch.lds[i] == POISON;
  pthread_mutex_unlock(&lock);
  return stayed_inside;
}

int stand_in_has_fault(const char *name) {
  const char *fault = getenv("HIP_STAND_IN_FAULT");
  return fault && !strcmp(fault, name);
}
