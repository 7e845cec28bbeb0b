// Cultures that CLDR does not list, names in other languages, time zones by their Windows names, and domain names.
// globalization: culture
using System;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

var moment = new DateTime(2024, 3, 1, 15, 4, 5);
foreach (string name in "en-JP fr-US de-GB ja-DE es-TH zh-US sr-Latn-DE en-Latn-GB de-YY xx-FR no-NO iw-IL fra-CAN ar-EG-u-nu-latn en-US-u-hc-h23 de-DE-1996 sv_SE zh-yue".Split(' '))
{
    var culture = new CultureInfo(name);
    Console.WriteLine($"{name}: {culture.Name} <{culture.Parent.Name}> {culture.IsNeutralCulture} {culture.EnglishName} / {culture.NativeName}");
    Console.WriteLine($"  {(-1234.5).ToString("C", culture)} | {moment.ToString("F", culture)} | {culture.DateTimeFormat.FirstDayOfWeek} | "
        + Try(() => new RegionInfo(name) is var region ? $"{region.NativeName} {region.ISOCurrencySymbol} {region.CurrencyNativeName} {region.IsMetric}" : "")
        + " | " + Try(() => CultureInfo.GetCultureInfo(name, predefinedOnly: true).Name));
}
string[] listed = [.. CultureInfo.GetCultures(CultureTypes.AllCultures).Select(culture => culture.Name)];
Console.WriteLine($"listed: {listed.Length} {listed.Contains("zh-Hans-CN")} {listed.Contains("zh-CN")}");
Console.WriteLine($"Meiji: {new JapaneseCalendar().MinSupportedDateTime:yyyy-MM-dd}");

Console.WriteLine(string.Join("; ", "tlh grc-GR de-Runr sl-IT-nedis en-US-u-co-emoji th-TH-u-ca-roc".Split(' ').Select(name => new CultureInfo(name).EnglishName)));
foreach (string language in "ja-JP fr-CA de-DE".Split(' '))
{
    CultureInfo.CurrentUICulture = new(language);
    Console.WriteLine(string.Join("; ", "pt-BR sr-Cyrl-RS my-MM de-DE-u-co-phonebk tlh swc de-Runr sl-IT-nedis".Split(' ').Select(name => new CultureInfo(name).DisplayName)));
}
foreach (string id in (string[])["America/Phoenix", "Asia/Calcutta", "Etc/GMT+5", "Romance Standard Time"])
{
    var zone = TimeZoneInfo.FindSystemTimeZoneById(id);
    Console.WriteLine($"{zone.Id}: {zone.DisplayName} | {zone.StandardName} | {zone.HasIanaId} {TimeZoneInfo.TryConvertIanaIdToWindowsId(id, out string windows)} {windows}");
}
foreach (string region in (string[])[null, "CA", "mx", "ZZ", "DE"])
    Console.WriteLine($"{region}: {TimeZoneInfo.TryConvertWindowsIdToIanaId("Central Standard Time", region, out string iana)} {iana}");
Console.WriteLine($"unknown: {TimeZoneInfo.TryConvertWindowsIdToIanaId("Lunar Standard Time", out _)} {TimeZoneInfo.TryConvertIanaIdToWindowsId("Moon/Tycho", out _)}");

foreach (string domain in (string[])["Bücher.example.", "straße。ＤＥ", "-a.ü", "a-.ü", "ab--c.ü", "xn--bcher-kva", "xn--a", "xn--xn---3ra", "\u0301a", "a\u200Db", "क्\u200Dष", "ب\u200Cا", "aא", "a_ü", "ü..a", new string('ü', 58)])
    Console.WriteLine($"{Try(() => new IdnMapping().GetAscii(domain))} {Try(() => new IdnMapping { UseStd3AsciiRules = true }.GetAscii(domain))} {Try(() => new IdnMapping().GetUnicode(domain).Length)}");

// Marks are ordered and composed however many there are, and the newest characters have their cases.
string marks = "a" + string.Concat(Enumerable.Repeat("\u0301\u0323", 40));
Console.WriteLine(string.Join(' ', Enum.GetValues<NormalizationForm>().Select(form => $"{marks.Normalize(form).Length}:{(int)marks.Normalize(form)[0]:X}:{marks.IsNormalized(form)}")));
Console.WriteLine(string.Join(' ', "\uA7CF\U00016EBB\u1C8A\u019B".ToUpper(new CultureInfo("en")).EnumerateRunes().Select(rune => $"{rune.Value:X}")));

Console.WriteLine($"ICU {GlobalizationNative_GetICUVersion() >> 24}");

[DllImport("libSystem.Globalization.Native")]
static extern int GlobalizationNative_GetICUVersion();

static string Try(Func<object> probe)
{
    try { return probe().ToString(); }
    catch (ArgumentException e) { return e.GetType().Name; }
}
