// A library that takes over, and hands out, what the C library owns.
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int take(char *block) { int first = block[0]; free(block); return first; }
int has_room(void *block, size_t size) { return malloc_usable_size(block) >= size; }
char *doubled(char *text) {
  size_t length = strlen(text);
  text = realloc(text, 2 * length + 100000);
  memcpy(text + length, text, length);
  text[2 * length] = 0;
  return text;
}
char *filled(size_t size) { return memset(malloc(size), 7, size); }
void release_with(void (*release)(void *), void *block) { release(block); }

int pipe_with(const char *text) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], text, strlen(text)) < 0) return -1;
  close(ends[1]);
  return ends[0];
}
long size_of(int fd) { return lseek(fd, 0, SEEK_END); }
void print_to(FILE *file, const char *text) { fprintf(file, "<%s>", text); }
const char *variable(const char *name) { return getenv(name); }
void set_variable(const char *name) { setenv(name, "from C", 1); }

int fail_with(int code) { errno = code; return -1; }
int last_error(void) { return errno; }
int length_of(const char *text) { return text ? strlen(text) : -1; }

static void (*at_exit)(void);
static void leave(void) { printf("exit handler\n"); at_exit(); }
__attribute__((destructor)) static void unload(void) { printf("destructor\n"); }
void call_at_exit(void (*f)(void)) { at_exit = f; atexit(leave); }
void print_unflushed(void) { printf("still in the buffer\n"); }
static void nothing(void) {}
void *does_nothing(void) { return nothing; }
