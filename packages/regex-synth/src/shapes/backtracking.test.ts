import { expect, test } from "vitest";
import { parsePattern } from "../matching/parse-pattern.js";
import { backtracksExponentially } from "./backtracking.js";
import { shapeOf } from "./shape-of.js";

const isExponential = (pattern) => backtracksExponentially(shapeOf(parsePattern(pattern)));

test.each([
  "(?:a+)+",
  "(?:[a-z]+-?)+",
  "(?:aa|a)*",
  "x(?:,[^;]+)*",
  "(?:a{1,2}){30}",
  "(?:(?:a*b?)+c)?",
  "(?:a+a+,)*",
  "(?:ab|a[bc])+",
])("%s backtracks exponentially", (pattern) => expect(isExponential(pattern)).toBe(true));

test.each([
  "a+a+a+",
  "[a-z]+(?:-[a-z]+)*",
  "(?:ab|ac)+",
  "(?:[0-9a-z-]+\\.)+[a-z]{2,}",
  "(?:,[0-9]{3})*",
  "(?:,-?[0-9]{1,3})*",
  "(?:a+b)+",
])("%s does not", (pattern) => expect(isExponential(pattern)).toBe(false));
