// Tasks on everyday formats that are made up here, to fit the listener's weights on. No published figure uses them.
import type { Example } from "@x/regex-synth";
import { Random } from "../../packages/regex-synth/src/speaker/random.js";
import type { FormatTask } from "./tasks.js";

const WORDS: Readonly<Record<string, string>> = {
  word: "about bridge cold do early field go harbour idea just keep light me north open paper quiet river so table under value war yet kitchen mountain language art",
  Name: "Ann Bob Carlos Dana Eli Fatima Grace Henry Ivo Julia Kim Lucas Maria Noor Olivia Patel Quinn Rodriguez Smith Thompson Williams Young Anderson Lee",
  Polish: "Łukasz Zofia Michał Anna Paweł Żaneta Wójcik Kowalska Nowak Dąbrowski Król Mazur Jabłoński Piotr Kamińska",
  Russian: "Иван Мария Пётр Ольга Сергей Юлия Ким Петров Сидорова Орлов Яковлева Фёдоров Белова Никита",
  Greek: "Νίκος Ελένη Άννα Γιώργος Μαρία Παππάς Δήμου Αλεξίου Κώστας Ζωή Βλάχος Ράπτη",
  Hindi: "राम सीता अर्जुन प्रिया शर्मा गुप्ता पटेल कमल अनिता वर्मा मोहन देसाई",
  Han: "王 李 张 刘 陈 杨 伟 芳 娜 敏 静 强 磊 军 洋 勇 艳 杰",
  Month: "January February March April May June July August September October November December",
  Mon: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
  Day: "Mon Tue Wed Thu Fri Sat Sun",
  noon: "AM PM",
  ending: "png jpg mp3 txt csv json mp4 docx html pdf",
  domain: "com org net io",
};

/** `#` is a digit, `?` a capital, `*` either, `~` a hexadecimal digit, `{01-12}` a number, and `|` parts variants. */
const TEMPLATES = `
###-##-####;###.###.###-##;##.###.###/####-##;######-####;#### #### #### ####;(###) ###-####;+44 #### ######;+1-###-###-####
0# ## ## ## ##;0##-####-####|0#-####-####;#####-####|#####;####;##-###;?#? #?#;#### ??;LV-####;###-####
?# #??|?## #??|??# #??|??## #??|??#? #??;??-###-??;??## ???|??##???;???-####|#???###;?-??-###|??-?-####|???-??-##;??? ###|??? ##?
#### ???;???###;?########;########?;??######?;?????####?;??##????##############;DE####################;????GB**;????GB*****
*****************;*****-*****-*****;INV-{2019-2025}-#####;SKU{1-99999};{word}_{1-9999};ORD######;?{1-999};{1-99}?;0x~~~~~~~~
{#}~~~~~~;~~:~~:~~:~~:~~:~~;~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~;~~~~.~~~~.~~~~;~~~~~~~;{1-223}.{0-255}.{0-255}.0/{8-30}
{1970-2025}-{01-12}-{01-28};{01-28}/{01-12}/{1970-2025};{1-12}/{1-28}/{00-99};{1-28}.{1-12}.{1970-2025};{1970-2025}{01-12}{01-28}
{Month} {1-28}, {1970-2025};{01-28} {Mon} {1970-2025};{01-28}-{Mon}-{00-99};{Day}, {01-28} {Mon} {1970-2025} {00-23}:{00-59}:{00-59}
{00-23}:{00-59};{00-23}:{00-59}:{00-59};{1-12}:{00-59} {noon};{01-12}/{25-35};{1970-2025}-W{01-52};{Month} {1970-2025}
{1970-2025}-{01-12}-{01-28}T{00-23}:{00-59}:{00-59}.######;{1970-2025}-{01-12}-{01-28} {00-23}:{00-59}:{00-59}+00:00
\${1-999}.##|\${1-99},###.##;{1-999},## €|{1-99}.###,## €;¥{1-999}|¥{1-999},###;{0-100}%;{0-99}.#%;{1-99}.####|-{1-99}.####;{1-500} kg
{0-9}.{0-20}.{0-30};v{0-9}.{0-20};{100-4000}x{100-4000};{1-9}h {1-59}m;{1-179}.######, {1-89}.######|-{1-179}.######, {1-89}.######
{Name} {Name};{Polish} {Polish};{Russian} {Russian} {Russian};{Greek} {Greek};{Hindi} {Hindi};{Han}{Han}|{Han}{Han}{Han};{Name}, {Name};{Name}
{word}-{word}|{word}-{word}-{word};{word}{word}|{word}##;{word}.{ending};/{word}/{word}.{ending};{word}.{word}@{word}.{domain};@{word}|@{word}_{word}
{word}.{domain}|{word}-{word}.{domain};{word}_{word}|{word}_{word}_{word}|{word};{#}{word};{1-9999} {Name} Street|{1-9999} {Name} Road;{Name}/{Name};???;{word}={1-999}
(###)###-####|###-###-####|###.###.####|+1-###-###-####;###-???|??? ####|#??-###|######;+## ### ### ###|0### ######|0#########;??-####|####-??|?#-###
{word}{word}|{word}|{word}{0-99};{word}-{word}|{word}-{1-99}-{word}|{word};{word};{Name}{Name};{word} {word}|{word} {word} {word};{Name} {Name}|Dr. {Name} {Name};{word}:{word}
{word}{word}|{word}{word}##|{word}##;{Name}{Name}|{Name}|{Name}{Name}{Name};{word}{word};{1-9}|{1-999}|{1-99999};#############|###############|################
`;

function fill(template: string, random: Random): string {
  const [digits, capitals] = ["0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const members: Record<string, string> = {
    "#": digits,
    "?": capitals,
    "*": digits + capitals,
    "~": `${digits}abcdef`,
  };
  return random.pick(template.split("|")).replace(/\{(\d+)-(\d+)\}|\{(#|\w+)\}|[#?*~]/g, (whole, low, high, name) => {
    if (low) return String(random.between(Number(low), Number(high))).padStart(low.length, "0");
    return name ? random.pick((WORDS[name] ?? name).split(" ")) : random.pick([...members[whole]]);
  });
}

/** What all good values have in common with one of many: where words vary, not their lengths. */
function outlineOf(text: string, hasWords: boolean): string {
  const outline = text.replace(/\p{Nd}/gu, "0").replace(/[\p{L}\p{M}]/gu, "0");
  return hasWords ? outline.replace(/0+/g, "0") : outline;
}

function damage(text: string, random: Random): string {
  const at = random.between(0, text.length - 1);
  const [before, after] = [text.slice(0, at), text.slice(at + 1)];
  return random.pick([
    before + after,
    before + text[at] + text[at] + after,
    `${before} ${text[at]}${after}`,
    `${before}~${after}`,
    `${text}!`,
    text.replace(/[^\p{L}\p{M}\p{N}]/gu, ""),
  ]);
}

/** For each format, a task of three values, and one of five values and two damaged ones. */
export function madeUpTasks(seed: number): FormatTask[] {
  const random = new Random(seed);
  return TEMPLATES.trim()
    .split(/[;\n]/)
    .flatMap((template) => {
      const values = Array.from({ length: 600 }, () => fill(template, random));
      const hasWords = /\{[A-Za-z]/.test(template);
      const outlines = new Set(values.map((value) => outlineOf(value, hasWords)));
      const damaged = values
        .map((value) => damage(value, random))
        .filter((text) => !outlines.has(outlineOf(text, hasWords)));
      const variants = template.split("|");
      return [3, 5].flatMap((count) => {
        if (variants.length > (count === 3 ? 1 : count)) return [];
        const positives = Array.from({ length: count }, (_, at) => fill(variants[at] ?? template, random));
        const examples = [
          ...positives.map((text): Example => [text, "+"]),
          ...damaged.slice(60, 57 + count).map((text): Example => [text, "-"]),
        ];
        return { id: template, examples, accept: values.slice(0, 60), reject: damaged.slice(0, 60) };
      });
    });
}
