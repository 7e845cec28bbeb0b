// The C library's conversions at their edges: changes of the clocks, overflow, widths and old forms of addresses.
// libc: edge cases
using System;
using System.Runtime.InteropServices;
using System.Text;

static class Program
{
    struct Date { public int Second, Minute, Hour, Day, Month, Year, Weekday, YearDay, IsSummer; public long Offset; public nint Zone; }

    const string C = "libc", M = "libm.so.6";
    [DllImport(C)] static extern int setenv(string name, string value, bool overwrites);
    [DllImport(C)] static extern long mktime(ref Date date);
    [DllImport(C)] static extern nint strftime(StringBuilder into, nint size, string format, in Date date);
    [DllImport(C)] static extern int snprintf(StringBuilder into, nint size, string format, nint value);
    [DllImport(C)] static extern int sscanf(string text, string format, out long value);
    [DllImport(C, SetLastError = true)] static extern double strtod(string text, nint end);
    [DllImport(C)] static extern uint inet_addr(string text);
    [DllImport(C)] static extern int inet_aton(string text, out uint address);
    [DllImport(C)] static extern nint strsignal(int number);
    [DllImport(M)] static extern double lgamma(double x);
    [DllImport(M)] static extern double fdim(double x, double y);

    static readonly StringBuilder Text = new(200);

    static void Dates()
    {
        // A zone's file that has one kind of time, nine hours ahead and called "ABC".
        System.IO.File.WriteAllBytes("zone", [.. "TZif"u8, .. new byte[35], 1, 0, 0, 0, 4, 0, 0, 0x7E, 0x90, 0, 0, .. "ABC\0"u8]);
        var date = new Date();
        foreach (string zone in new[] { ":" + System.IO.Path.GetFullPath("zone"), "CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0" })
        {
            setenv("TZ", zone, true);
            foreach (var (month, day, hour) in new[] { (2, 10, 2), (2, 31, 2), (9, 27, 1), (9, 27, 2), (10, 3, 1) })
            {
                // After a summer's date, GNU's library takes a time that comes twice for the first.
                foreach (int isSummer in new[] { 1, -1, 0 })
                {
                    date = new Date { Year = 124, Month = month, Day = day, Hour = hour, Minute = 30, IsSummer = isSummer };
                    Console.Write($"{mktime(ref date)} {date.Hour} {Marshal.PtrToStringUTF8(date.Zone)}; ");
                }
                Console.WriteLine();
            }
        }
        strftime(Text, 200, "%10Y|%3d|%_5m|%-5d|%_-d|%10A|%010B|%#Z|%#a|%#p|%^P|%^_10b|%12T", date);
        Console.WriteLine(Text);
    }

    static void Main()
    {
        Dates();
        foreach (var (format, value) in new[] { ("%+p", 65), ("%012p", 65), ("%.8p", 65), ("[%.3s]", 0), ("%.6s", 0) })
            Console.WriteLine($"{format}: {snprintf(Text, 200, format, value)} {Text}");
        foreach (var (text, format) in new[] { (" %5", "%%%ld"), ("99999999999999999999", "%ld"), ("-99999999999999999999", "%li"), ("99999999999999999999", "%lu"), ("12", "%0ld") })
            Console.WriteLine($"{format}: {sscanf(text, format, out long value)} {value}");
        foreach (string text in new[] { "nan", "-NaN()", "1e-310", "0x1p-1074" })
            Console.WriteLine($"{text}: {BitConverter.DoubleToInt64Bits(strtod(text, 0)):X} {Marshal.GetLastPInvokeError()}");
        foreach (string text in new[] { "127.1", "0x7f.0.0.010", "2130706433", "1.2.3.4 x", "1.2.65535", "1.2.3.256", "1.2.3.4.0", "1..2", "+1", "08", "" })
            Console.WriteLine($"{text}: {inet_addr(text):X} {inet_aton(text, out _)}");
        Console.WriteLine($"{Marshal.PtrToStringUTF8(strsignal(36))}; {Marshal.GetPInvokeErrorMessage(133)}; {Marshal.GetPInvokeErrorMessage(134)}");
        Console.WriteLine($"{Math.Cosh(710):G14} {Math.Sinh(-710.4):G14} {Math.Cosh(711)} {lgamma(1e-320):G14} {lgamma(double.NegativeInfinity)} {fdim(double.PositiveInfinity, double.PositiveInfinity)}");
    }
}
