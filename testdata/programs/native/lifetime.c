// A library with a signal handler, and with destructors of each kind.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

// C++ destroys thread_local variables through this.
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
extern void *__dso_handle;

static void say(void *text) { dprintf(STDOUT_FILENO, "%s\n", (char *)text); }
static void at_exit(void) { say("atexit"); }
__attribute__((destructor)) static void unloaded(void) { say("library"); }

void say_at_exit(void) { atexit(at_exit); }
void say_when_thread_ends(void) { __cxa_thread_atexit_impl(say, "thread-local", &__dso_handle); }
void nothing(void) {}

static atomic_int heard;
static void count(int number, siginfo_t *info, void *context) { heard += number == SIGALRM ? info->si_code == SI_KERNEL : 1; }
void count_signals(int number) { sigaction(number, &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO}, 0); }
int send_and_await(int number) {
  int before = heard;
  kill(getpid(), number);
  while (heard == before) usleep(1000);
  return heard;
}

// The signal is sent to the process, and interrupts only the thread that gets it.
int is_interrupted(void) {
  int before = heard, ends[2];
  char byte;
  count_signals(SIGALRM);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000, .it_interval.tv_usec = 20000}, 0);
  int is_interrupted = pipe(ends) == 0 && read(ends[0], &byte, 1) < 0;
  setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
  return is_interrupted && heard > before;
}
