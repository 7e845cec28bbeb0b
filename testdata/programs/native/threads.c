// A library with threads and thread-local state of its own.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

static __thread int own;
int count_own(void) { return ++own; }

static atomic_int destroyed;
static pthread_key_t key;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static sem_t entered, released, signalled;
static void destroy(void *value) { destroyed += (long)value; }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&key, destroy);
  sem_init(&entered, 0, 0);
  sem_init(&released, 0, 0);
  sem_init(&signalled, 0, 0);
}

void destroy_at_end(long value) { pthread_setspecific(key, (void *)value); }
int await_destroyed(int sum) { while (destroyed < sum) usleep(1000); return destroyed; }

int is_on_own_stack(void) {
  pthread_attr_t attributes;
  char *low;
  size_t size;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, (void **)&low, &size);
  pthread_attr_destroy(&attributes);
  return low < (char *)&size && (char *)&size < low + size;
}

static void await(sem_t *semaphore) { while (sem_wait(semaphore) != 0) {} }
int stay_inside(const int *numbers) { sem_post(&entered); await(&released); return numbers[0] + numbers[99]; }
void await_entered(void) { await(&entered); }
void release(void) { sem_post(&released); }

int try_lock(void) { return pthread_mutex_trylock(&recursive) == 0 && pthread_mutex_unlock(&recursive) == 0; }

// The callback runs under a lock, and between two steps of the thread's own count.
static void *work(void *callback) {
  long sum = 0;
  for (int i = 0; i < 3; i++) {
    pthread_mutex_lock(&recursive);
    sum += count_own();
    sum += ((int (*)(int))callback)(i);
    pthread_mutex_unlock(&recursive);
  }
  return (void *)sum;
}

long on_new_thread(int (*callback)(int)) {
  pthread_t thread;
  void *sum;
  pthread_create(&thread, 0, work, callback);
  pthread_join(thread, &sum);
  return (long)sum;
}

int call(int (*callback)(int), int n) { return callback(n); }

static int (*pending)(int);
static int answer;
static void run_pending(void) { answer = pending(20); }
int on_another_stack(int (*callback)(int)) {
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = malloc(1 << 20), .ss_size = 1 << 20};
  there.uc_link = &here;
  pending = callback;
  makecontext(&there, run_pending, 0);
  swapcontext(&here, &there);
  free(there.uc_stack.ss_sp);
  return answer;
}

// It needs a thread's state, and more stack than a small one has.
static atomic_int sender;
static void on_signal(int number, siginfo_t *info, void *context) {
  volatile char room[12000];
  int before = errno;
  room[0] = close(-1);
  sender = errno == EBADF && room[0] == -1 ? info->si_pid : -1;
  errno = before;
  sem_post(&signalled);
}

int handles_signal(void) {
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, old, own_again;
  sigaction(SIGUSR2, &action, &old);
  kill(getpid(), SIGUSR2);
  await(&signalled);
  sigaction(SIGUSR2, &old, &own_again);
  return sender == getpid() && own_again.sa_sigaction == on_signal;
}

static void *raising(void *number) { raise((long)number); return 0; }
void raise_on_new_thread(long number) {
  pthread_t thread;
  pthread_create(&thread, 0, raising, (void *)number);
  pthread_join(thread, 0);
}
