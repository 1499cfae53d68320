#include "workers.h"

#include "clock.h"
#include "progress.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { COMPILE_TIMEOUTS = 5 };

typedef enum {
  ABSENT,
  STARTING,
  PREPARING, // with little work for the device, so that a pause is enough to silence it
  ASKING,    // to build
  BUILDING,
  QUEUING, // for a turn
  IN_TURN,
  FINISHED
} State;

typedef struct {
  _Atomic pid_t pid;
  _Atomic State state;
  _Atomic double deadline;
  _Atomic double claim; // its operator's share of the device's room
  sem_t go;
  bool ever_started, hung;
  Span group, at_stake;
} Worker;

// In memory that all the processes share.
static struct {
  sem_t bell; // wakes the supervisor, which alone lets workers build and take turns
  Worker workers[MAX_WORKERS];
  Roofline roofline;
  _Atomic size_t next_row;
  _Atomic bool reported[];
} *shared;

static const Options *options;
static Rows table;
static Worker *self;

#define EACH_WORKER(worker)                                                                        \
  for (Worker *worker = shared->workers; worker < shared->workers + MAX_WORKERS; worker++)

static void enter(Worker *worker, State state) {
  // No other worker can time anything while one builds, or has its turn.
  const bool holds_up_others = state == BUILDING || state == IN_TURN;
  worker->deadline = host_clock() + options->timeout * (holds_up_others ? 1 : COMPILE_TIMEOUTS);
  worker->state = state;
  sem_post(&shared->bell);
}

static bool any_is(State state) {
  EACH_WORKER(worker) if (worker->state == state) return true;
  return false;
}

// Their own deadlines bound this wait.
static void wait_while_any_is(State state) {
  while (any_is(state)) {
    enter(self, IN_TURN);
    sleep_for(2e-3);
  }
}

static void signal_those_preparing(int signal) {
  EACH_WORKER(worker) if (worker->state == PREPARING) kill(worker->pid, signal);
}

static bool is_all_reported(Span rows) {
  for (size_t row = rows.first; row < rows.end; row++)
    if (!shared->reported[row]) return false;
  return true;
}

bool worker_next_group(Span *group) {
  self->ever_started = true;
  self->claim = 0;
  // A replacement inherits the group of the worker that died.
  while (is_all_reported(self->group)) {
    size_t first = shared->next_row;
    if (first == table.count) {
      enter(self, FINISHED);
      // Closing a context would disturb the others' timings, so the supervisor ends all at once.
      while (options->workers) pause();
      return false;
    }
    const Span next = rows_group(table, first);
    if (atomic_compare_exchange_strong(&shared->next_row, &first, next.end)) self->group = next;
  }
  *group = self->at_stake = self->group;
  enter(self, PREPARING);
  return true;
}

bool workers_have_reported(size_t row) { return shared->reported[row]; }

void worker_report(size_t row, Result result) {
  if (shared->reported[row]) return;
  print_result(&table.rows[row], row, result, shared->roofline);
  shared->reported[row] = true;
  progress_show(&table.rows[row], result);
  if (self) worker_answer_for(self->group);
}

void worker_answer_for(Span rows) {
  self->at_stake = rows;
  enter(self, self->state);
}

static void wait_to_enter(State waiting, State wanted) {
  enter(self, options->workers ? waiting : wanted);
  while (options->workers && sem_wait(&self->go))
    if (errno != EINTR) die("cannot wait for the supervisor");
}

void worker_start_building(double claim) {
  self->claim = claim;
  wait_to_enter(ASKING, BUILDING);
}

void worker_retire(void) {
  if (options->workers) _exit(EXIT_SUCCESS);
}

void worker_take_turn(void) { wait_to_enter(QUEUING, IN_TURN); }

void worker_end_turn(void) { enter(self, PREPARING); }

void worker_wait_for_others(void) {
  wait_while_any_is(STARTING);
  wait_while_any_is(PREPARING);
}

void worker_pause_others(void) {
  // A signal does not interrupt the driver while it makes a context.
  wait_while_any_is(STARTING);
  signal_those_preparing(SIGSTOP);
}

// To all, since one that was told to stop may have changed its state before it did.
void worker_resume_others(void) {
  EACH_WORKER(worker) {
    const pid_t pid = worker->pid;
    if (pid && worker != self) kill(pid, SIGCONT);
  }
}

Roofline *workers_roofline(void) { return &shared->roofline; }

static void start(Worker *worker, Work *work) {
  const pid_t supervisor = getpid();
  worker->hung = false;
  worker->claim = 0;
  if (sem_init(&worker->go, true, 0)) die("cannot make a semaphore");
  enter(worker, STARTING);
  const pid_t pid = fork();
  if (pid < 0) die("cannot start a worker process");
  worker->pid = pid ? pid : getpid();
  if (pid) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(EXIT_FAILURE);
  self = worker;
  exit(work(options, table, worker - shared->workers));
}

static void report_lost(Span rows, const char *status, const char *detail) {
  for (size_t row = rows.first; row < rows.end; row++)
    worker_report(row, (Result){.status = status, .detail = detail});
}

static void replace(Worker *worker, Work *work) {
  const State state = worker->state;
  worker->state = ABSENT;
  worker->pid = 0;
  if (state == STARTING || state == FINISHED) return;

  if (worker->hung) report_lost(worker->at_stake, "hung", "it passed the timeout");
  else report_lost(worker->at_stake, "crashed", "its process died");
  if (shared->next_row < table.count || !is_all_reported(worker->group)) start(worker, work);
  if (state == IN_TURN) worker_resume_others();
}

static void let_go(Worker *worker, State state) {
  enter(worker, state);
  sem_post(&worker->go);
}

// One that would not fit beside any other is built alone.
static void admit_builders(void) {
  double taken = 0;
  EACH_WORKER(worker)
  if (worker->state == BUILDING || worker->state == QUEUING) taken += worker->claim;
  EACH_WORKER(worker) {
    if (worker->state != ASKING || (taken && taken + worker->claim > 1)) continue;
    taken += worker->claim;
    let_go(worker, BUILDING);
  }
}

// It has not asked yet, but soon will.
static bool may_ask_to_build(const Worker *worker) {
  return worker->state == PREPARING && table.rows[worker->group.first].kind->is_operator;
}

// Operators go in waves: all that fit are built side by side, and then each has its turn while the
// others rest. If a worker built its next one at once, every turn would wait for a whole build.
static void schedule(void) {
  static bool in_turns;
  if (any_is(IN_TURN)) return;
  in_turns &= any_is(QUEUING);
  if (!in_turns) {
    bool is_early = false;
    EACH_WORKER(worker) is_early |= may_ask_to_build(worker);
    admit_builders();
    if (is_early || any_is(BUILDING)) return;
  }
  if (any_is(STARTING)) return;

  Worker *next = NULL;
  EACH_WORKER(worker)
  if (worker->state == QUEUING && (!next || worker->group.first < next->group.first)) next = worker;
  if (next) let_go(next, IN_TURN), in_turns = true;
}

// A worker that dies or hangs rings no bell, so this also returns after a while.
static void wait_for_bell(void) {
  const long nanoseconds = 20000000, second = 1000000000;
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + nanoseconds) / second;
  until.tv_nsec = (until.tv_nsec + nanoseconds) % second;
  sem_timedwait(&shared->bell, &until);
}

static int supervise(Work *work) {
  for (bool busy = true; busy; wait_for_bell()) {
    busy = false;
    EACH_WORKER(worker) {
      int status;
      const State state = worker->state;
      if (state == ABSENT) continue;
      const bool is_waiting = state == ASKING || state == QUEUING || state == FINISHED;
      busy |= state != FINISHED;
      if (waitpid(worker->pid, &status, WNOHANG) > 0) {
        const bool is_fatal = worker == shared->workers && !worker->ever_started;
        replace(worker, work);
        if (is_fatal) return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
      } else if (!is_waiting && host_clock() > worker->deadline) {
        worker->hung = true;
        kill(worker->pid, SIGKILL);
      }
    }
    schedule();
  }
  report_lost((Span){0, table.count}, "crashed", "no process could start for it");
  return EXIT_SUCCESS;
}

int workers_run(const Options *run_options, Rows run_table, Work *work) {
  options = run_options;
  table = run_table;
  shared = mmap(NULL, sizeof *shared + table.count * sizeof *shared->reported,
                PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED || sem_init(&shared->bell, true, 0)) die("cannot share memory");
  progress_start(table.count);
  if (!options->workers) {
    self = shared->workers;
    return work(options, table, 0);
  }

  // No more workers than groups.
  for (size_t i = 0, row = 0; (int)i < options->workers && row < table.count; i++) {
    start(&shared->workers[i], work);
    row = rows_group(table, row).end;
  }
  const int status = supervise(work);
  EACH_WORKER(worker) if (worker->pid) kill(worker->pid, SIGKILL);
  while (wait(NULL) > 0) continue;
  return status;
}
