// A library that reports errors by longjmp, as Lua and libjpeg do.
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

static __thread jmp_buf *handler;

// It returns what the callback does, or minus the code of a failure.
int protect(int (*callback)(int), int n) {
  jmp_buf here, *outer = handler;
  handler = &here;
  int code = setjmp(here);
  int result = code == 0 ? callback(n) : -code;
  handler = outer;
  return result;
}

int fail(int code) { longjmp(*handler, code); }
int fail_with_text(char *text, int code) { return fail(code + sprintf(text, "failed")); }
int call(int (*callback)(int), int n) { return callback(n) + 1; }
int fail_inside(int code) { return protect(fail, code); }

static void *protect_thrice(void *callback) {
  long sum = 0;
  for (int i = 1; i <= 3; i++) sum += protect(callback, i);
  return (void *)sum;
}

long on_new_thread(int (*callback)(int)) {
  pthread_t thread;
  void *sum;
  pthread_create(&thread, 0, protect_thrice, callback);
  pthread_join(thread, &sum);
  return (long)sum;
}
