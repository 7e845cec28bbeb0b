// Writes the CLDR facts that the class library asks for, as the machine's ICU gives them. It runs on .NET itself, in the
// folder of package globalization, and takes some minutes:  LC_ALL=C dotnet run gen/locales.cs
//
// Every table is lines of a name and then KEY=VALUE fields, parted by tabs. A line lists only what differs from its parent,
// which is the field ^ if it has one, and otherwise the name without its last part.
//
// locales.txt has the formats of the locales that ICU has data for, a line +xx for each other language, and a line -XX for
// what each region has in any language.
//   s, i and g    text, numbers and grouping, each with its LCTYPE in hexadecimal
//   t0 and t1     the long and the short time
//   c, cN.KIND    the calendars, and each calendar's lists, parted by |
//   kind          2 for a locale that is listed, 1 for another name of one, and otherwise 0
//   script        the script that a locale without one is written in
//   utc           the name of UTC, which TimeZoneInfo asks for as it starts
//   class         regions of one class have the same calendars and clock
// zones.txt has a line for each time zone, with its number and Windows name, and one for each Windows name, with its zones.
// The archives hold Brotli streams, by the first letter of the language. regions.zip has the formats of the pairs that locales.txt lacks:
//   regions/      de-#N for a language in a class of regions, and de-TR for the rest. These have no parents.
// details.zip has what a program must ask a CultureInfo, RegionInfo or TimeZoneInfo for:
//   extras/       de-TR for the name of its currency, and de-DE@numbers=arab for what a keyword changes. These have no parents.
//   names/        l, s, r and v with a code for languages, scripts, regions and variants, k for keywords, the patterns,
//                 and a with a language's code for the code that has replaced it
//   zones/        a zone's number for its names, parted by |, in the order of TimeZoneDisplayNameType. Reading the
//                 local time asks for them, so each language has a stream of its own.
#:property AllowUnsafeBlocks=true
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Fields = System.Collections.Generic.Dictionary<string, string>;

unsafe class Locales
{
    const string Library = "libSystem.Globalization.Native";
    const int Room = 1 << 16;
    // Unknown stands for the languages that ICU lacks.
    const string Unknown = "qaa";
    static readonly char* text = (char*)NativeMemory.Alloc(Room, sizeof(char));
    static readonly List<string> listed = [];
    static readonly SortedDictionary<string, Fields> locales = new(StringComparer.Ordinal);
    static readonly SortedDictionary<string, StringBuilder> details = new(StringComparer.Ordinal);
    static readonly string[] pairs = [.. from a in "abcdefghijklmnopqrstuvwxyz" from b in "abcdefghijklmnopqrstuvwxyz" select $"{a}{b}"];
    static string[] available, languages, regions;
    static int icu;

    static readonly string[] nameKeys = "s72 s73 s1001 s4 s8 s67 i1".Split(' ');
    static readonly string[] regionKeys = "s1002 s1007 s15 s68 id i100c i100d".Split(' ');
    static readonly string[] moneyKeys = "s14 s1008 s16 s17 i19 i1b i1c g18".Split(' ');
    static readonly string[] numberKeys = "sc se sf s13 s16 s17 s50 s51 s69 s6a s76 s77 i11 i1010 i1b i1c i70 i74 i75 g10 g18".Split(' ');
    static readonly string[] wordKeys = "s4 s69".Split(' ');
    static readonly string[] timeKeys = "t0 t1 s28 s29".Split(' ');

    static void Main()
    {
        _ = CultureInfo.GetCultureInfo("en");
        icu = GlobalizationNative_GetICUVersion() >> 24;
        available = Available();
        languages = [.. available.Select(Language).Concat(pairs).Append("ars").Distinct().Where(l => Field(l, "s1001") != l)];
        regions = [.. pairs.Select(p => p.ToUpperInvariant()).Concat(Enumerable.Range(1, 419).Select(n => $"{n:000}")).Where(r => Name("en", "Countries", r) != null)];

        string[] homes = [Unknown, .. languages.Where(IsPredefined), .. available.Where(n => n.Split('-') is [_, { Length: 4 }])];
        foreach (string name in (string[])["", .. homes, .. available])
            locales[name] = Describe(name);
        // People write zh-CN for zh-Hans-CN, and a region can imply another script.
        foreach (string name in from home in homes from region in regions select $"{home}-{region}")
            if (!locales.ContainsKey(name) && (IsPredefined(name) || wordKeys.Any(key => Field(name, key) != locales[Parent(name)][key])))
                locales[name] = Describe(name);
        foreach (string language in languages.Union(IsoLanguages()).Where(l => !locales.ContainsKey(l)))
            locales["+" + language] = Describe(language, ["s67", "i100c", "i100d"]);

        var byRegion = Regions();
        var lines = locales.Select(each => Line(each.Key, each.Value, each.Key is "" or ['+', ..] ? [] : locales[Parent(each.Key)]));
        WriteText("locales.txt", lines.Concat(byRegion.Select(each => Line("-" + each.Key, each.Value, []))));
        foreach (string home in homes) AddPairs(home, byRegion);
        string[] named = [.. locales.Keys.Where(n => n is not ['+', ..])];
        foreach (string name in named) AddKeywords(name);
        languageAliases = LanguageAliases();
        namedCodes = [.. available.SelectMany(NamedCodes).Distinct()];
        AddTree("names", named, Names);
        string[] zones = WriteZones();
        AddTree("zones", named, name => ZoneNames(name, zones));
        WriteArchive("regions.zip", "regions");
        WriteArchive("details.zip", "extras", "names", "zones");
    }

    static string Language(string name) => name.Split('-')[0];
    static bool IsPredefined(string name) => GlobalizationNative_IsPredefinedLocale(name) != 0;

    static string Parent(string name)
    {
        do name = name[..Math.Max(name.LastIndexOf('-'), 0)]; while (!locales.ContainsKey(name));
        return name;
    }

    static string[] Available()
    {
        var names = new List<string>();
        for (int at = 0, end = GlobalizationNative_GetLocales(text, Room); at < end; at += 1 + text[at])
            names.Add(new string(text, at + 1, text[at]));
        return [.. names];
    }

    static Fields Differences(Fields fields, Fields parent) => fields.Where(field => parent.GetValueOrDefault(field.Key, "") != field.Value).ToDictionary();

    static string Line(string name, Fields fields, Fields parent) =>
        name + string.Concat(Differences(fields, parent).Select(field => $"\t{field.Key}={field.Value}")) + "\n";

    static Fields Over(Fields under, Fields over) => under.Concat(over).GroupBy(field => field.Key).ToDictionary(same => same.Key, same => same.Last().Value);

    static Fields Describe(string name, IEnumerable<string> keys) => keys.Distinct().ToDictionary(key => key, key => Field(name, key));

    static Fields Describe(string name)
    {
        var fields = Describe(name, [.. nameKeys, .. regionKeys, .. moneyKeys, .. numberKeys, .. timeKeys, .. CalendarKeys(name, 1, 14)]);
        fields["kind"] = available.Contains(name) ? "2" : IsPredefined(name) ? "1" : "0";
        fields["utc"] = ZoneName(name, "UTC", StandardName);
        fields["script"] = LikelyScript(name);
        return fields;
    }

    static string[] CalendarKeys(string name, int firstKind, int lastKind) =>
        ["c", .. from calendar in Field(name, "c").Split('|').Append("1") from kind in Enumerable.Range(firstKind, lastKind - firstKind + 1) select $"c{calendar}.{kind}"];

    // Field gives nothing for a question that fails, which the class library takes the same way.
    static string Field(string name, string key)
    {
        if (key == "c")
        {
            var calendars = new ushort[32];
            return string.Join('|', calendars[..GlobalizationNative_GetCalendars(name, calendars, calendars.Length)]);
        }
        if (key[0] == 'c') return CalendarField(name, ushort.Parse(key[1..key.IndexOf('.')]), int.Parse(key[(key.IndexOf('.') + 1)..]));
        uint type = Convert.ToUInt32(key[1..], 16);
        return key[0] switch
        {
            's' when GlobalizationNative_GetLocaleInfoString(name, type, text, Room, null) != 0 => new string(text),
            'i' when GlobalizationNative_GetLocaleInfoInt(name, type, out int value) != 0 => $"{value}",
            'g' when GlobalizationNative_GetLocaleInfoGroupingSizes(name, type, out int first, out int second) != 0 => $"{first}|{second}",
            't' when GlobalizationNative_GetLocaleTimeFormat(name, (int)type, text, Room) != 0 => new string(text),
            _ => "",
        };
    }

    static string CalendarField(string name, ushort calendar, int kind)
    {
        listed.Clear();
        if (kind <= 2 && GlobalizationNative_GetCalendarInfo(name, calendar, kind, text, Room) == 0) listed.Add(new string(text));
        if (kind > 2) GlobalizationNative_EnumCalendarInfo(&Note, name, calendar, kind, 0);
        // The class library keeps only the last five of Japan's eras.
        return string.Join('|', kind >= 13 ? listed.TakeLast(5) : listed);
    }

    // Regions describes each by a language that ICU lacks. YY stands for the regions that it lacks.
    static Dictionary<string, Fields> Regions()
    {
        var classes = new List<string>();
        return regions.Append("YY").ToDictionary(region => region, region =>
        {
            string name = $"{Unknown}-{region}", habits = string.Join(' ', Describe(name, ["c", "t0", "t1", "c1.4"]).Values);
            if (!classes.Contains(habits)) classes.Add(habits);
            return Over(Describe(name, [.. regionKeys, "i19"]), Over(Describe($"agq-{region}", ["s14", "s1008"]), new() { ["class"] = $"{classes.IndexOf(habits)}" }));
        });
    }

    static void AddPairs(string home, Dictionary<string, Fields> byRegion)
    {
        foreach (var alike in byRegion.Where(region => !locales.ContainsKey($"{home}-{region.Key}")).GroupBy(region => region.Value["class"]))
        {
            string sample = $"{home}-{alike.First().Key}";
            Add("regions", $"{home}-#{alike.Key}", Describe(sample, [.. timeKeys, .. CalendarKeys(sample, 1, 14)]), locales[home]);
            foreach (var (region, fields) in alike)
            {
                Fields inherited = Over(locales[home], fields);
                Add("regions", $"{home}-{region}", Describe($"{home}-{region}", moneyKeys.Except(["s1008"]).Append("i1")), inherited);
                Add("extras", $"{home}-{region}", Describe($"{home}-{region}", ["s1008"]), inherited);
            }
        }
    }

    static readonly string[] numberKeywords = [.. "latn arab arabext beng deva thai native".Split(' ').Select(system => $"numbers={system}")];
    static readonly string[] hourKeywords = ["hours=h12", "hours=h23"];
    static readonly string[] calendarKeywords = ["calendar=gregorian", "calendar=buddhist", "calendar=japanese"];

    static void AddKeywords(string name)
    {
        foreach (var (keywords, keys) in new[] { (numberKeywords, numberKeys), (hourKeywords, timeKeys), (calendarKeywords, [.. timeKeys, .. CalendarKeys(name, 2, 5)]) })
            foreach (string keyword in keywords)
                Add("extras", $"{name}@{keyword}", Describe($"{name}@{keyword}", keys), locales[name]);
    }

    static void Add(string table, string name, Fields fields, Fields parent)
    {
        if (Differences(fields, parent).Count > 0) Entry(table, name).Append(Line(name, fields, parent));
    }

    static StringBuilder Entry(string table, string name)
    {
        string entry = $"{table}/{(name == "" ? "_" : table == "zones" ? Language(name) : name[..1])}";
        return details.TryGetValue(entry, out var lines) ? lines : details[entry] = new StringBuilder();
    }

    // AddTree gives each locale the parent, among those of its language so far, that it differs least from.
    static void AddTree(string table, string[] names, Func<string, Fields> describe)
    {
        var all = new Dictionary<string, Fields>();
        foreach (string name in names)
        {
            Fields fields = describe(name);
            string[] candidates = name == "" ? [] : [Parent(name), .. all.Keys.Where(other => Language(other) == Language(name))];
            string parent = candidates.MinBy(other => Differences(fields, all[other]).Count);
            all[name] = fields;
            Add(table, name, parent == null || parent == Parent(name) ? fields : Over(new() { ["^"] = parent }, fields), parent == null ? [] : all[parent]);
        }
    }

    static Fields Names(string name)
    {
        var fields = new Fields { ["pattern"] = Name(name, "localeDisplayPattern", "pattern"), ["separator"] = Name(name, "localeDisplayPattern", "separator") };
        var scripts = available.SelectMany(n => n.Split('-').Skip(1)).Where(part => part.Length == 4).Union("Grek Hebr Jpan Kore Mong Thai Tibt".Split(' '));
        foreach (string language in languages.Append("und")) fields["l" + language] = Name(name, "Languages", language);
        foreach (string script in scripts) fields["s" + script] = Name(name, "Scripts", script);
        foreach (string region in regions) fields["r" + region] = Name(name, "Countries", region);
        foreach (string variant in (string[])["POSIX", "VALENCIA", "1901", "1996"]) fields["v" + variant] = Name(name, "Variants", variant);
        foreach (string key in (string[])["calendar", "collation", "hours", "numbers", "t", "x"]) fields["k" + key] = Name(name, "Keys", key);
        var orders = "phonebook pinyin search standard stroke traditional zhuyin".Split(' ').Select(order => $"collation={order}");
        foreach (string[] keyword in orders.Concat([.. numberKeywords, .. hourKeywords, .. calendarKeywords]).Select(each => each.Split('=')))
            fields[$"k{keyword[0]}.{keyword[1]}"] = Name(name, "Types", keyword[1], keyword[0]);
        foreach (var (key, table, code, subtable) in namedCodes.Where(each => !fields.ContainsKey(each.Key)))
            fields[key] = Name(name, table, code, subtable);
        foreach (var (code, replacement) in languageAliases) fields["a" + code] = replacement;
        return fields.ToDictionary(field => field.Key, field => field.Value ?? "");
    }

    static (string Key, string Table, string Code, string Subtable)[] namedCodes;

    // NamedCodes lists what a locale has names for, but for their short forms and those of dialects.
    static IEnumerable<(string, string, string, string)> NamedCodes(string name)
    {
        var tables = Children(Bundle("ICUDATA-lang\0"u8, name));
        var prefixes = new Fields { ["Languages"] = "l", ["Scripts"] = "s", ["Variants"] = "v", ["Keys"] = "k" };
        var plain = from table in prefixes.Keys from code in Children(tables.GetValueOrDefault(table)).Keys
                    where table != "Languages" || !code.Contains('_') || languageAliases.ContainsValue(code)
                    select (prefixes[table] + code, table, code, (string)null);
        var values = from key in Children(tables.GetValueOrDefault("Types")) from code in Children(key.Value).Keys
                     select ($"k{key.Key}.{code}", "Types", code, key.Key);
        return plain.Concat(values);
    }

    static Fields languageAliases;

    static Fields LanguageAliases()
    {
        var read = (delegate* unmanaged<nint, int*, int*, char*>)Export("uc", "ures_getString");
        var all = new Fields();
        int status = 0, length;
        foreach (var (code, alias) in Children(Children(Children(Bundle(default, "metadata"))["alias"])["language"]))
        {
            char* replacement = read(Children(alias)["replacement"], &length, &status);
            if (!code.Contains('_')) all[code] = new string(replacement, 0, length);
        }
        return all;
    }

    static nint Bundle(ReadOnlySpan<byte> package, string name)
    {
        int status = 0;
        fixed (byte* path = package, locale = Terminated(name))
            return ((delegate* unmanaged<byte*, byte*, int*, nint>)Export("uc", "ures_openDirect"))(path, locale, &status);
    }

    static Dictionary<string, nint> Children(nint table)
    {
        var next = (delegate* unmanaged<nint, nint, int*, nint>)Export("uc", "ures_getNextResource");
        var key = (delegate* unmanaged<nint, sbyte*>)Export("uc", "ures_getKey");
        var all = new Dictionary<string, nint>();
        int status = 0;
        for (nint child = next(table, 0, &status); status <= 0; child = next(table, 0, &status)) all[new string(key(child))] = child;
        return all;
    }

    static string[] WriteZones()
    {
        var all = new List<string> { "Etc/Unknown" };
        int status = 0, length;
        nint list = ((delegate* unmanaged<int*, nint>)Export("i18n", "ucal_openTimeZones"))(&status);
        var next = (delegate* unmanaged<nint, int*, int*, char*>)Export("uc", "uenum_unext");
        for (char* id; (id = next(list, &length, &status)) != null;) all.Add(new string(id, 0, length));
        var canonical = all.Distinct().ToDictionary(id => id, CanonicalZone);
        string[] zones = [.. canonical.Values.Distinct()];
        var windows = canonical.Keys.ToDictionary(id => id, id => new string(text, 0, GlobalizationNative_IanaIdToWindowsId(id, text, Room)));
        var lines = canonical.Select(zone => Line(zone.Key, new() { ["n"] = $"{Array.IndexOf(zones, zone.Value)}", ["w"] = windows[zone.Key] }, [])).ToList();
        foreach (string name in windows.Values.Distinct().Where(name => name != ""))
        {
            string Zone(string region) => new(text, 0, GlobalizationNative_WindowsIdToIanaId(name, region, text, Room));
            lines.Add(Line("=" + name, regions.Where(region => region == "001" || Zone(region) != Zone(null)).ToDictionary(region => region, Zone), []));
        }
        WriteText("zones.txt", lines);
        return zones;
    }

    const int StandardName = 1, ZoneNameTypes = 5;

    static string ZoneName(string name, string zone, int type) => GlobalizationNative_GetTimeZoneDisplayName(name, zone, type, text, Room) == 0 ? new string(text) : "";

    static Fields ZoneNames(string name, string[] zones) => zones.Index().ToDictionary(zone => $"{zone.Index}",
        zone => string.Join('|', Enumerable.Range(0, ZoneNameTypes).Select(type => ZoneName(name, zone.Item, type))));

    static string Credit => $"Generated by gen/locales.cs from the Unicode CLDR, as in ICU {icu}. Copyright Unicode, Inc.; Unicode License v3.";

    static void WriteText(string path, IEnumerable<string> lines) => File.WriteAllText(path, $"# {Credit}\n{string.Concat(lines)}");

    static void WriteArchive(string path, params string[] tables)
    {
        using var archive = new ZipArchive(File.Create(path), ZipArchiveMode.Create) { Comment = Credit };
        foreach (var (name, lines) in details.Where(each => tables.Contains(each.Key.Split('/')[0])))
        {
            var entry = archive.CreateEntry(name, CompressionLevel.NoCompression);
            entry.LastWriteTime = new DateTime(2000, 1, 1);
            using var stream = new BrotliStream(entry.Open(), CompressionLevel.SmallestSize);
            stream.Write(Encoding.UTF8.GetBytes(lines.ToString()));
        }
    }

    // What .NET does not ask of ICU, this program asks itself.
    static nint Export(string library, string name) => NativeLibrary.GetExport(NativeLibrary.Load($"libicu{library}.so.{icu}"), $"{name}_{icu}");
    static byte[] Terminated(string value) => value == null ? null : Encoding.ASCII.GetBytes(value.Replace('-', '_') + '\0');
    static nint tableString;

    // Name gives null where ICU has only the default locale's.
    static string Name(string locale, string table, string code, string subtable = null)
    {
        const int UsingDefault = -127;
        int status = 0, length;
        if (tableString == 0) tableString = Export("uc", "uloc_getTableStringWithFallback");
        fixed (byte* path = table == "Countries" ? "ICUDATA-region\0"u8 : "ICUDATA-lang\0"u8)
        fixed (byte* l = Terminated(locale), t = Terminated(table), s = Terminated(subtable), c = Encoding.ASCII.GetBytes(code + '\0'))
        {
            char* name = ((delegate* unmanaged<byte*, byte*, byte*, byte*, byte*, int*, int*, char*>)tableString)(path, l, t, s, c, &length, &status);
            return status > 0 || status == UsingDefault ? null : new string(name, 0, length);
        }
    }

    static List<string> IsoLanguages()
    {
        var all = new List<string>();
        for (sbyte** each = ((delegate* unmanaged<sbyte**>)Export("uc", "uloc_getISOLanguages"))(); *each != null; each++) all.Add(new string(*each));
        return all;
    }

    static string LikelyScript(string name)
    {
        int status = 0;
        fixed (byte* locale = Terminated(name))
            ((delegate* unmanaged<byte*, char*, int, int*, int>)Export("uc", "uloc_addLikelySubtags"))(locale, text, Room, &status);
        return new string((sbyte*)text).Split('_').ElementAtOrDefault(1) ?? "";
    }

    static string CanonicalZone(string id)
    {
        int status = 0;
        var canonical = (delegate* unmanaged<char*, int, char*, int, void*, int*, int>)Export("i18n", "ucal_getCanonicalTimeZoneID");
        fixed (char* chars = id) return new string(text, 0, canonical(chars, id.Length, text, Room, null, &status));
    }

    [UnmanagedCallersOnly]
    static void Note(char* value, nint context) => listed.Add(new string(value));

    [DllImport(Library)] static extern int GlobalizationNative_GetICUVersion();
    [DllImport(Library)] static extern int GlobalizationNative_GetLocales(char* value, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_IsPredefinedLocale(string name);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetLocaleInfoString(string name, uint type, char* value, int room, string display);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetLocaleInfoInt(string name, uint type, out int value);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetLocaleInfoGroupingSizes(string name, uint type, out int first, out int second);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetLocaleTimeFormat(string name, int isShort, char* value, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetCalendars(string name, [Out] ushort[] calendars, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetCalendarInfo(string name, ushort calendar, int kind, char* value, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)]
    static extern int GlobalizationNative_EnumCalendarInfo(delegate* unmanaged<char*, nint, void> note, string name, ushort calendar, int kind, nint context);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_GetTimeZoneDisplayName(string name, string zone, int type, char* value, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int GlobalizationNative_IanaIdToWindowsId(string zone, char* value, int room);
    [DllImport(Library, CharSet = CharSet.Unicode)]
    static extern int GlobalizationNative_WindowsIdToIanaId(string name, [MarshalAs(UnmanagedType.LPUTF8Str)] string region, char* value, int room);
}
