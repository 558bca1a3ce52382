import { fail } from "../errors.js";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const SHORTHANDS: Readonly<Record<string, string>> = {
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  R: "%H:%M",
  D: "%m/%d/%y",
  X: "%H:%M:%S",
  x: "%m/%d/%y",
};

/** Python's `strftime` of a local time that has no zone. */
export function strftime(date: Date, format: string): string {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const digits = (number: number, width = 2): string => String(number).padStart(width, "0");
  const fields: Readonly<Record<string, string>> = {
    Y: String(year),
    y: digits(year % 100),
    m: digits(month + 1),
    d: digits(day),
    e: String(day).padStart(2),
    j: digits((Date.UTC(year, month, day) - Date.UTC(year, 0, 0)) / 86_400_000, 3),
    H: digits(date.getHours()),
    I: digits(date.getHours() % 12 || 12),
    M: digits(date.getMinutes()),
    S: digits(date.getSeconds()),
    p: date.getHours() < 12 ? "AM" : "PM",
    B: MONTHS[month],
    b: MONTHS[month].slice(0, 3),
    A: DAYS[date.getDay()],
    a: DAYS[date.getDay()].slice(0, 3),
    w: String(date.getDay()),
    Z: "",
    z: "",
    "%": "%",
  };
  return format.replace(/%(-?)(.)/g, (whole, isUnpadded: string, letter: string) => {
    if (letter in SHORTHANDS) return strftime(date, SHORTHANDS[letter]);
    const text = fields[letter] ?? fail(`strftime_now does not support ${whole}`);
    return isUnpadded ? text.replace(/^[0 ]+(?=.)/, "") : text;
  });
}
