// The C library's functions that only compute: strings, numbers, formats, dates and mathematics.
// libc: text and numbers
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    struct Date { public int Second, Minute, Hour, Day, Month, Year, Weekday, YearDay, IsSummer; public long Offset; public nint Zone; }

    const string C = "libc";
    static readonly nint Library = NativeLibrary.Load("libm.so.6");
    static nint Export(string name) => NativeLibrary.GetExport(Library, name);
    static string Text(nint pointer) => Marshal.PtrToStringUTF8(pointer) ?? "null";

    [DllImport(C)] static extern int snprintf(StringBuilder into, nint size, string format, long a, long b, long c, long d, long e);
    [DllImport(C)] static extern int snprintf(StringBuilder into, nint size, string format, string a, string b);
    [DllImport(C)] static extern int asprintf(out string result, string format, int a);
    [DllImport(C)] static extern int sscanf(string input, string format, out int a, out double b, StringBuilder c, out short d);
    [DllImport(C, SetLastError = true)] static extern long strtol(byte* text, out byte* end, int radix);
    [DllImport(C, SetLastError = true)] static extern ulong strtoul(byte* text, out byte* end, int radix);
    [DllImport(C, SetLastError = true)] static extern double strtod(byte* text, out byte* end);
    [DllImport(C)] static extern nint strtok(byte* text, string separators);
    [DllImport(C)] static extern nint strsep(ref byte* text, string separators);
    [DllImport(C)] static extern nint strerror(int number);
    [DllImport(C)] static extern nint strerror_r(int number, byte[] into, nint size);
    [DllImport(C)] static extern nint strsignal(int number);
    [DllImport(C)] static extern nint dirname(byte* path);
    [DllImport(C)] static extern nint basename(byte* path);
    [DllImport(C)] static extern void srand(uint seed);
    [DllImport(C)] static extern int rand();
    [DllImport(C)] static extern void srand48(long seed);
    [DllImport(C)] static extern double drand48();
    [DllImport(C)] static extern Date* gmtime(in long time);
    [DllImport(C)] static extern nint localtime_r(in long time, out Date date);
    [DllImport(C)] static extern long mktime(ref Date date);
    [DllImport(C)] static extern long timegm(ref Date date);
    [DllImport(C)] static extern nint ctime(in long time);
    [DllImport(C)] static extern int strftime(StringBuilder into, nint size, string format, in Date date);
    [DllImport(C)] static extern int setenv(string name, string value, int overwrites);
    [DllImport(C)] static extern void tzset();
    [DllImport(C)] static extern int inet_pton(int family, string text, byte[] address);
    [DllImport(C)] static extern nint inet_ntop(int family, byte[] address, byte* into, int size);
    [DllImport(C)] static extern uint inet_addr(string text);
    [DllImport(C)] static extern nint inet_ntoa(uint address);
    [DllImport(C)] static extern ushort htons(ushort value);
    [DllImport("libm.so.6", SetLastError = true)] static extern double log(double x);
    [DllImport("libm.so.6")] static extern double modf(double x, out double whole);
    [DllImport("libm.so.6")] static extern long lround(double x);

    static readonly nint Arena = Marshal.AllocHGlobal(1024);

    static byte* Native(string text, int slot = 0)
    {
        var room = new Span<byte>((byte*)Arena + 256 * slot, 256);
        room.Clear();
        Encoding.UTF8.GetBytes(text, room);
        return (byte*)Arena + 256 * slot;
    }

    static void Strings()
    {
        (string, string)[] pairs = [("hello world", "o w"), ("abc", "ABD"), ("", "x"), ("same", "same"), ("żb", "za"), ("abc", "")];
        foreach (string name in "strcmp strncmp strcasecmp strncasecmp memcmp".Split(' '))
            Console.WriteLine($"{name}: {string.Join(' ', pairs.Select(p => Math.Sign(((delegate* unmanaged<byte*, byte*, nint, int>)Export(name))(Native(p.Item1), Native(p.Item2, 1), 2))))}");
        foreach (string name in "strspn strcspn strstr strcasestr strpbrk strcpy stpcpy strncpy strcat strncat memmove".Split(' '))
            Console.WriteLine($"{name}: " + string.Join(' ', pairs.Select(p =>
            {
                nint result = ((delegate* unmanaged<byte*, byte*, nint, nint>)Export(name))(Native(p.Item1), Native(p.Item2, 1), 2);
                return $"{(result >= Arena ? "+" + (result - Arena) : result)}[{Text(Arena)}]";
            })));
        foreach (string name in "strchr strrchr memchr memrchr memset".Split(' '))
            Console.WriteLine($"{name}: " + string.Join(' ', "lz\0".Select(letter => Text(((delegate* unmanaged<byte*, int, nint, nint>)Export(name))(Native("hello all"), letter, 5)))));
        foreach (string name in "isalpha isdigit isalnum isspace isupper islower ispunct isprint isgraph iscntrl isxdigit isblank toupper tolower".Split(' '))
            Console.WriteLine($"{name}: {Enumerable.Range(-1, 257).Sum(letter => (long)(letter + 2) * ((delegate* unmanaged<int, int>)Export(name))(letter))}");
        Console.WriteLine($"{Text(strtok(Native(",a,,b c,"), ","))} {Text(strtok(null, ", "))} {Text(strtok(null, ","))} {Text(strtok(null, ","))}");
        byte* rest = Native("a,,b");
        Console.WriteLine($"{Text(strsep(ref rest, ","))}|{Text(strsep(ref rest, ","))}|{Text(strsep(ref rest, ","))}|{Text(strsep(ref rest, ","))}");
        Console.WriteLine(string.Join(' ', new[] { "/usr/lib/", "/usr", "usr", "/", "", "a//b" }.Select(path => $"{Text(dirname(Native(path)))}|{Text(basename(Native(path)))}")));
        Console.WriteLine($"{Text(strerror(2))}; {Text(strerror(9999))}; {Text(strerror_r(13, new byte[64], 64))}; {Text(strsignal(15))}; {Text(strsignal(11))}; {Text(strsignal(2))}");
        var address = new byte[16];
        Console.WriteLine($"{inet_pton(10, "2001:DB8:0::1", address)} {Text(inet_ntop(10, address, Native(""), 64))} {inet_pton(2, "1.2.3", address)} {Text(inet_ntoa(inet_addr("10.0.0.200")))} {htons(0x1234):X}");
    }

    static void Numbers()
    {
        foreach (string text in new[] { " -42x", "0x1F", "0x", "017", "+", "9223372036854775808", "-9223372036854775808", "99999999999999999999", "1e3", "-.5e", "0x1.8p1", "1e999", "1e-999", "-INFINITY", "nan" })
        {
            byte* start = Native(text), end;
            Console.Write($"{text}: {strtol(start, out end, 0)} {Marshal.GetLastPInvokeError()} {end - start}, ");
            Console.Write($"{strtoul(start, out end, 16)} {Marshal.GetLastPInvokeError()} {end - start}, ");
            Console.WriteLine($"{strtod(start, out end)} {Marshal.GetLastPInvokeError()} {end - start}");
        }
        foreach (uint seed in new uint[] { 0, 42, 0xDEADBEEF })
        {
            srand(seed);
            srand48(seed);
            Console.WriteLine($"{rand()} {Enumerable.Range(0, 100).Sum(_ => (long)rand())} {drand48()}");
        }
    }

    static void Formats()
    {
        var text = new StringBuilder(256);
        foreach (string format in new[] { "%d %i %u %ld %lu", "%5d|%-5d|%05d|%+lld|% d", "%x %#X %#o %hhd %hu", "%.3d|%8.4x|%.0d|%zu%%|%c", "%*d|%-*d|%p" })
            Console.WriteLine($"{snprintf(text, 256, format, 7, -255, 0, 1L << 33 | 200, 65)} {text}");
        Console.WriteLine($"{snprintf(text, 256, "[%6s|%-6.2s]", "abc", "defg")} {text} {snprintf(text, 4, "%s%s", "abc", null)} {text} {asprintf(out string made, "%#x", 255)} {made}");
        foreach (string input in new[] { "12, 3.5e1 word -7", "0x10,1 [a", "x", "" })
            Console.WriteLine($"{sscanf(input, "%i,%lf %3[a-z]%*s%hd", out int a, out double b, text.Clear(), out short d) switch { 4 => $"4 {a} {b} {text} {d}", var count => count.ToString() }}");
    }

    static void Dates()
    {
        var text = new StringBuilder(256);
        foreach (long time in new long[] { 0, 1_700_000_000, 1_720_000_000, -86400 * 365 })
        {
            strftime(text, 256, "%F %T %a %A %b %B %j %U %W %V %G %u %w %y %C %e %-d %I %l %p %D %r %c %z %Z %%", *gmtime(time));
            Console.WriteLine(text);
        }
        foreach (string zone in new[] { "UTC", "EST5EDT,M3.2.0,M11.1.0", "JST-9" })
        {
            setenv("TZ", zone, 1);
            tzset();
            localtime_r(1_720_000_000, out Date date);
            Console.Write($"{date.Hour} {date.IsSummer} {date.Offset} {Text(date.Zone)} {mktime(ref date)} {Text(ctime(86400 * 400))}");
            date = new Date { Year = 124, Month = 5, Day = 41, Hour = 12 };
            Console.WriteLine($"{mktime(ref date)} {date.Month} {date.Day} {date.Hour} {date.Weekday} {timegm(ref date)} {strftime(text, 4, "%Y", date)}");
        }
    }

    static void Mathematics()
    {
        double[] values = [0.5, 2.5, -3.5, 27];
        foreach (string name in "sin cos tan asin atan sinh tanh asinh exp exp2 expm1 log log2 log10 log1p sqrt cbrt fabs floor ceil trunc round rint erf erfc tgamma lgamma j0".Split(' '))
            Console.WriteLine($"{name}: " + string.Join(' ', values.Select(x =>
                $"{((delegate* unmanaged<double, double>)Export(name))(x):G13}/{((delegate* unmanaged<float, float>)Export(name + "f"))((float)x):G4}")));
        foreach (string name in "pow atan2 hypot fmod remainder fmin fmax fdim copysign nextafter".Split(' '))
            Console.WriteLine($"{name}: " + string.Join(' ', new[] { (5.0, 12.0), (-7.5, 2.0), (double.NaN, 1.0), (20.0, 21.0) }.Select(p =>
                ((delegate* unmanaged<double, double, double>)Export(name))(p.Item1, p.Item2))));
        Console.WriteLine($"{log(-1)} {Marshal.GetLastPInvokeError()} {log(0)} {Marshal.GetLastPInvokeError()} {modf(-2.75, out double whole)} {whole} {lround(-2.5)}");
    }

    static void Main()
    {
        Strings();
        Numbers();
        Formats();
        Dates();
        Mathematics();
    }
}
