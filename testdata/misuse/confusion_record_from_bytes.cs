// Reads records by copying a file's bytes over them. One record type has since gained a string field.
// finding: type-confusion
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct FileHeader
{
    public long Version, Accounts;
}

struct Account
{
    public string Owner;
    public long Balance;
}

static class Program
{
    static T[] ReadRecords<T>(Stream input, int count) where T : struct
    {
        var records = new T[count];
        ref byte first = ref Unsafe.As<T, byte>(ref MemoryMarshal.GetArrayDataReference(records));
        input.ReadExactly(MemoryMarshal.CreateSpan(ref first, count * Unsafe.SizeOf<T>())); // <- here
        return records;
    }

    static MemoryStream OldFile()
    {
        var file = new MemoryStream();
        var writer = new BinaryWriter(file);
        foreach (long word in new long[] { 1, 2, 7001, 2500, 7002, 180 })
            writer.Write(word);
        file.Position = 0;
        return file;
    }

    static void Main()
    {
        using MemoryStream file = OldFile();
        FileHeader header = ReadRecords<FileHeader>(file, 1)[0];
        Console.WriteLine($"version {header.Version}");
        Account[] accounts = ReadRecords<Account>(file, (int)header.Accounts);
        Console.WriteLine(accounts.Length);
    }
}
