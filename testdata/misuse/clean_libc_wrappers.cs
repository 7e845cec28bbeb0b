// Uses libc's allocator, string functions and qsort correctly.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    [DllImport("libc")] static extern byte* malloc(nuint size);
    [DllImport("libc")] static extern byte* calloc(nuint n, nuint size);
    [DllImport("libc")] static extern byte* realloc(void* p, nuint size);
    [DllImport("libc")] static extern void free(void* p);
    [DllImport("libc")] static extern byte* strdup(string s);
    [DllImport("libc")] static extern byte* strchr(byte* s, int c);
    [DllImport("libc")] static extern byte* strcpy(byte* d, byte* s);
    [DllImport("libc")] static extern nuint strlen(byte* s);
    [DllImport("libc")] static extern void* memset(void* s, int c, nuint n);
    [DllImport("libc")] static extern void* memmove(void* d, void* s, nuint n);
    [DllImport("libc")] static extern long strtol(byte* s, out byte* end, int radix);
    [DllImport("libc")] static extern int posix_memalign(void** p, nuint align, nuint n);
    [DllImport("libc")] static extern void qsort(void* b, nuint n, nuint size, delegate* unmanaged<byte**, byte**, int> f);
    [DllImport("libc")] static extern int strcmp(byte* a, byte* b);
    [DllImport("libc")] static extern int clock_gettime(int id, long* time);
    [UnmanagedCallersOnly] static int Order(byte** a, byte** b) => strcmp(*a, *b);
    [SkipLocalsInit]
    static void Main()
    {
        byte* text = strdup("12,pear,34");
        Console.WriteLine(strtol(text, out byte* end, 10) + " " + (char)*end);
        *strchr(end + 1, ',') = 0;
        byte* copy = malloc(32); strcpy(copy, end + 1);
        Console.WriteLine(Marshal.PtrToStringUTF8((nint)copy) + strlen(copy) + (char)copy[1]);
        var names = (byte**)calloc(3, 8);
        names[0] = copy; names[1] = strdup("apple"); names[2] = strdup("fig");
        names = (byte**)realloc(names, 64);
        memmove(names + 1, names, 24); names[0] = text;
        qsort(names, 4, 8, &Order);
        for (int i = 0; i < 4; i++) { Console.WriteLine((char)names[i][0]); free(names[i]); }
        NativeMemory.Free(names);
        void* aligned; posix_memalign(&aligned, 64, 128); memset(aligned, 1, 128);
        Console.WriteLine(((int*)aligned)[31]); free(aligned);
        long* time = stackalloc long[2]; clock_gettime(1, time);
        Console.WriteLine(time[1] < 1_000_000_000 ? "ok" : "odd");
    }
}
