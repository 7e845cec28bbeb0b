// Each kind of value goes to C and comes back changed, and does so again through a callback.
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct { char a; } one_byte;
typedef struct { char a; short b; char c; } small;
typedef struct { float x, y; } floats2;
typedef struct { float x, y, z; } floats3;
typedef struct { float x; int n; } float_and_int;
typedef struct { double d; int n; } double_then_int;
typedef struct { int n; double d; } int_then_double;
typedef struct { long a, b; } longs2;
typedef struct { long a, b, c; } longs3;
typedef struct { float items[4]; } float_array;
typedef struct { unsigned char items[11]; } byte_array;
typedef struct { floats2 inner; float z; short tag; } nested;
typedef union { float f; int n; } either;
typedef union { float f; double d; } two_floats;
typedef struct __attribute__((packed)) { char tag; int n; } packed;
typedef struct { int flag; double d; } converted;
typedef struct __attribute__((packed)) { bool flag; int n; } converted_packed;

#define BOTH_WAYS(type, change) \
  type type##_next(type v) { change; return v; } \
  type type##_back(type (*f)(int, type, double), type v) { return type##_next(f(-1, v, 0.5)); }

BOTH_WAYS(one_byte, v.a--)
BOTH_WAYS(small, v.a--; v.b *= 2; v.c++)
BOTH_WAYS(floats2, v.x++; v.y *= 2)
BOTH_WAYS(floats3, v.x++; v.y *= 2; v.z--)
BOTH_WAYS(float_and_int, v.x++; v.n *= 2)
BOTH_WAYS(double_then_int, v.d++; v.n *= 2)
BOTH_WAYS(int_then_double, v.d++; v.n *= 2)
BOTH_WAYS(longs2, v.a++; v.b *= 2)
BOTH_WAYS(longs3, v.a++; v.b *= 2; v.c--)
BOTH_WAYS(float_array, v.items[0]++; v.items[3] *= 2)
BOTH_WAYS(byte_array, v.items[0]++; v.items[10] *= 2)
BOTH_WAYS(nested, v.inner.y++; v.z *= 2; v.tag--)
BOTH_WAYS(either, v.f++)
BOTH_WAYS(two_floats, v.d++)
BOTH_WAYS(packed, v.tag++; v.n *= 2)
BOTH_WAYS(converted, v.flag = !v.flag; v.d++)
BOTH_WAYS(converted_packed, v.flag = !v.flag; v.n++)

// The structures no longer fit the registers that are left, but the numbers after them do.
#define CROWDED long a, long b, long c, long d, long e, longs2 pair, short f, signed char g, double h, double i, double j, double k, \
  double l, double m, double n, floats3 triple, float o, float p

longs3 crowded(CROWDED) {
  return (longs3){a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g, pair.a - pair.b,
                  h + 2 * i + 3 * j + 4 * k + 5 * l + 6 * m + 7 * n + 8 * o + 9 * p + triple.x + 10 * triple.y + 100 * triple.z};
}

longs3 crowded_back(longs3 (*f)(CROWDED)) {
  return f(1, 2, 3, 4, 5, (longs2){60, 7}, -8, -9, 1, 2, 3, 4, 5, 6, 7, (floats3){1, 2, 3}, 8, 9);
}

// A caller may take only the low bits of these.
long dirty(long low) { return 0x1234567890ABCD00 | low; }

double total(int count, ...) {
  va_list rest;
  va_start(rest, count);
  double sum = 0;
  for (int i = 0; i < count; i++) {
    double factor = va_arg(rest, double);
    sum += factor * va_arg(rest, int);
  }
  va_end(rest);
  return sum;
}

typedef struct { char bytes[40000]; } huge;
int ends_of(huge h) { return h.bytes[0] + h.bytes[39999]; }

int is_aligned(int a, int b, int c, int d, int e, int f, int on_stack) { return (long)__builtin_frame_address(0) % 16 == 0; }
