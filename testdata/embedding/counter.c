// The library that Libraries.cs calls.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static __thread int own;
int count_own(void) { return ++own; }
int call(int (*callback)(void)) { return callback(); }
int take(char *block) { int first = block[0]; free(block); return first; }
int read_at(volatile int *address) { return *address; }
void close_file(int fd) { close(fd); }

int pipe_with(char byte) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], &byte, 1) < 0) return -1;
  close(ends[1]);
  return ends[0];
}

static atomic_int last_answer = -1, is_asking, is_waiting;
static pthread_t asker;
static void *ask(void *callback) {
  while (is_asking) last_answer = call(callback);
  return 0;
}
void start_asking(void *callback) { is_asking = 1; pthread_create(&asker, 0, ask, callback); }
void stop_asking(void) { is_asking = 0; pthread_join(asker, 0); }
void await_answer(int answer) { while (last_answer != answer) usleep(1000); }

void wait_inside(void) { for (is_waiting = 1; is_waiting;) usleep(1000); }
void await_waiter(void) { while (!is_waiting) usleep(1000); }
void release_waiter(void) { is_waiting = 0; }
