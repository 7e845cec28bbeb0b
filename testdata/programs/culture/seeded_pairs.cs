// Seeded pairs of strings under every CompareOptions: order, sort keys, searches and affixes. It prints a digest for each culture.
// To compare a large run with .NET's line by line, give it a count of pairs for each culture, and a seed.
// globalization: culture
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

bool isLarge = args.Length > 0;
int count = isLarge ? int.Parse(args[0]) : 6;
var random = new Random(isLarge ? int.Parse(args[1]) : 1);
using var output = new StreamWriter(Console.OpenStandardOutput());

// Each culture comes with letters and contractions that its rules name.
string[] cultures =
[
    "", "en-US", "fr-CA cote côte coté côté", "da-DK aa Aa AA æ ø å ü đ", "cs-CZ ch Ch CH cH č ř cḥ", "hu-HU cs ccs dz dzs ddzs gy Sz ssz ő ű",
    "th-TH เ แ ก ข า ำ ํ ๅ ฯ ่", "ja-JP ー ゝ ゞ ヽ か が ｶ ﾞ 亜 愛 ヵ", "vi-VN ă â đ ê ô ơ ư ậ ặ ở", "de-DE-u-co-phonebk ä ae Ö oe ü",
    "ko-KR 가 각 伽 佳 ㄱ ᄀ ᅡ ᆨ ﾡ", "zh-CN 重 庆 长 沈 阳 阿 ā á ǚ", "ru-RU и й ё е Й", "ar-SA ا أ إ آ ة ت ى ي َ ّ ﻻ", "en-US-u-kf-upper",
    "zh-TW 一 丁 七 ㄅ ˊ 乙", "zh-TW_zhuyin 八 巴 ㄅ", "de-DE", "fr-FR", "es-ES ñ ch ll", "es-ES-u-co-trad ch Ch ll LL ñ", "sv-SE å ä ö ø v w þ ü",
    "nb-NO aa å æ ø", "fi-FI å ä ö w đ ŋ", "is-IS á ð þ æ ö", "fo-FO aa ø ð", "et-EE š z ž õ ä x", "lv-LV č ģ ķ y ā", "lt-LT ą č y į i̇̀", "pl-PL ą ć ł ż ź",
    "sk-SK ch ä ô č", "sl-SI č ć đ š", "hr-HR dž ǆ ǅ lj Lj ǉ nj ć", "sr-Latn-RS dž lj nj č", "sr-Cyrl-RS и й ђ љ", "mk-MK ѓ ќ ѕ й", "uk-UA ґ ї і", "be-BY ё ў",
    "bg-BG", "kk-KZ ё ұ і", "el-GR ά ς σ ΐ", "tr-TR ı I i İ ç ğ ş", "az-Latn-AZ ı İ ə x q", "ro-RO ă â î ș ş ț", "sq-AL dh ë gj ll xh", "mt-MT ċ għ ħ ż",
    "cy-GB ch dd ff ng ll", "he-IL ׳ ״ ך כ ָ", "fa-IR ک ك ی ي ه ۀ ء", "ur-PK بھ ھ ں ؐ", "ps-AF ټ ځ ۍ", "hi-IN क्ष क़ क़ ॐ ं ि ्", "bn-BD ৎ ো ে া ্", "ta-IN க் க்ஷ ௌ ஔ",
    "te-IN", "ml-IN ക് ൿ ൌ ൗ", "kn-IN ೋ ೆ ೂ ೕ", "si-LK ෝ ෙ ා ්", "km-KH ៌ រ ្ ុំ ាំ", "my-MM က် ် ေ ာ ံ ္", "lo-LA ເ ກ ຳ", "bo-CN ཀ ྐ ཱ ི ཱི ྲ ྀ དཀ", "ka-GE", "hy-AM և եւ",
    "am-ET", "yo-NG ẹ ọ ṣ gb ẹ́", "ig-NG ch gb ị ṅ", "haw-US ʻ a e h", "se-NO á č đ ŋ ŧ", "uz-Latn-UZ oʻ o' gʻ sh", "en-US-POSIX", "en-US-u-co-emoji", "en-US-u-co-search",
];
string[][] common =
[
    Letters("abcdehilnostzABCDEHILNOSZ"), Letters("abcdehilnostzABCDEHILNOSZ"), Letters("áàâäãåçéèêëíïñóöøúüßæœłđıİÁÄÅÇÉÑÖØÜÆŁẞệǖﬁŉ·"),
    Letters(" -_.,'!?/()@#&+=$€£%^~\t\r\n\u00A0\u2019"), "0 1 2 9 00 007 10 42 75 12345 1042489 123456789000 ² ½ ٣ ５ 𝟗".Split(' '),
    Letters("\u0300\u0301\u0302\u0306\u0308\u030A\u030C\u0323\u0327\u0328\u0335\u0344\u0345\u3099"),
    Letters("\0\u0001\u00AD\u200B\u200C\u200D\uFE0F\uFEFF\uFFFD\uFFFE\uFFFF\uD800\u0378"),
    Letters("あぁアァｱｧかがカガｶゔヴ。｡ａＡｂ！＄￥¥一中丁⼀豈한글ㄱ"), Letters("αΑάβбБйиеёאבاب"), "😀 👍 🏽 👨‍👩‍👧 🇩 🇪 🇩🇪 ❤ ❤️ 𐐀 𐐨 𠀀".Split(' '),
];

foreach (string[] line in cultures.Take(isLarge ? cultures.Length : 15).Select(each => each.Split(' ')))
{
    var culture = new CultureInfo(line[0]);
    CompareInfo info = culture.CompareInfo;
    string[] own = [.. line[1..], .. line[1..], .. Letters(string.Concat(culture.DateTimeFormat.DayNames)).Distinct()];
    uint digest = 0;
    for (int i = 0; i < count; i++)
    {
        string[] parts = Parts(own, random.Next(7));
        string a = string.Concat(parts), b = Vary(parts, own);
        for (int bits = isLarge ? 0 : i % 4; bits < 64; bits += isLarge ? 1 : 5)
        {
            string result = Answers(info, a, b, (CompareOptions)bits);
            if (isLarge) output.WriteLine($"{line[0]}|{bits}|{Escape(a)}|{Escape(b)}|{result}");
            digest = result.Aggregate(digest, (sum, c) => sum * 31 + c);
        }
    }
    if (isLarge) continue;
    // Sorting compares the same characters again and again, which generated code then decides by itself.
    string[] words = [.. Enumerable.Range(0, 40).Select(_ => own[random.Next(2)] + own[random.Next(own.Length)] + Part(own))];
    uint sorted = string.Join(' ', words.Order(StringComparer.Create(culture, false))).Aggregate(0u, (sum, c) => sum * 31 + c);
    output.WriteLine($"{line[0]}: {digest:x8}, sorted {sorted:x8}, version {info.Version.FullVersion:x}");
}

string[] Parts(string[] own, int length) => [.. Enumerable.Range(0, length).Select(_ => Part(own))];

string Part(string[] own)
{
    int kind = random.Next(common.Length * 2);
    if (kind == common.Length) return ((char)random.Next(0x10000)).ToString();
    string[] pool = kind < common.Length ? common[kind] : own;
    return pool[random.Next(pool.Length)];
}

// Most pairs are nearly equal, or one holds the other.
string Vary(string[] parts, string[] own)
{
    int start = random.Next(3) == 0 ? random.Next(parts.Length + 1) : 0;
    int end = random.Next(3) == 0 ? random.Next(start, parts.Length + 1) : parts.Length;
    return string.Concat(parts[start..end].Select(part => random.Next(16) switch
    {
        0 => part.ToUpperInvariant(),
        1 => part.ToLowerInvariant(),
        2 => Normalized(part, NormalizationForm.FormD),
        3 => Normalized(part, NormalizationForm.FormKC),
        4 => part[..1],
        5 => Part(own),
        6 => part + Part(own),
        _ => part,
    }));
}

static string Answers(CompareInfo info, string a, string b, CompareOptions options)
{
    int order = Math.Sign(info.Compare(a, b, options));
    string text = $"{order}|{Convert.ToHexString(info.GetSortKey(a, options).KeyData)}|{info.GetHashCode(a, options) == info.GetHashCode(b, options)}";
    if (options.HasFlag(CompareOptions.NumericOrdering)) return text;
    return text + $"|{info.IndexOf(a, b, options, out int first)}+{first}|{info.LastIndexOf(a, b, options, out int last)}+{last}"
        + $"|{info.IsPrefix(a, b, options, out int prefix)}+{prefix}|{info.IsSuffix(a, b, options, out int suffix)}+{suffix}";
}

static string Normalized(string text, NormalizationForm form) => text.Any(c => char.IsSurrogate(c) || c == '\uFFFE') ? text : text.Normalize(form);
static string[] Letters(string text) => [.. text.Select(c => c.ToString())];
static string Escape(string text) => string.Join(' ', text.Select(c => ((int)c).ToString("X4")));
