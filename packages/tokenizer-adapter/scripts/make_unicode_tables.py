"""Writes src/engine/text/unicode-tables.json, by asking Python `tokenizers` about every code point.

Its stages use several versions of Unicode, some of them old, so a JavaScript runtime's tables would give other ids.
"""

import json
import unicodedata
from collections.abc import Callable
from pathlib import Path

from tokenizers import Regex, normalizers, pre_tokenizers


def table(value_of: Callable[[str], int]) -> str:
    """Runs of code points with one value, each as `length:value` in base 16."""
    runs: list[list[int]] = []
    for point in range(0x110000):
        value = 0 if 0xD800 <= point <= 0xDFFF else int(value_of(chr(point)))
        if runs and runs[-1][1] == value:
            runs[-1][0] += 1
        else:
            runs.append([1, value])
    return " ".join(f"{length:x}:{value:x}" if value else f"{length:x}" for length, value in runs)


def removed_by(normalizer: normalizers.Normalizer) -> Callable[[str], bool]:
    return lambda character: normalizer.normalize_str(character) == ""


def count_pieces(splitter: pre_tokenizers.PreTokenizer, text: str) -> int:
    return len(splitter.pre_tokenize_str(text))


nfd, nfkd = normalizers.NFD(), normalizers.NFKD()
punctuation, scripts = pre_tokenizers.Punctuation(), pre_tokenizers.UnicodeScripts()
unassigned = pre_tokenizers.Split(Regex(r"\p{Cn}"), "removed")
script_samples: list[str] = []


def combining_class(character: str) -> int:
    # These two marks have the highest and the lowest class, so any mark that is known moves past one of them.
    probes = ["\u0345" + character, character + "\u0334"]
    is_known = nfd.normalize_str(character) == character and any(nfd.normalize_str(text) != text for text in probes)
    return unicodedata.combining(character) if is_known else 0


def script_number(character: str) -> int:
    if count_pieces(scripts, character) == 0:
        return 0
    for number, sample in enumerate(script_samples, 1):
        if count_pieces(scripts, sample + character) == 1:
            return number
    script_samples.append(character)
    return len(script_samples)


tables = {
    "assigned": table(lambda character: count_pieces(unassigned, character)),
    "bertControl": table(removed_by(normalizers.BertNormalizer(True, False, False, False))),
    "bertAccent": table(removed_by(normalizers.BertNormalizer(False, False, True, False))),
    "mark": table(removed_by(normalizers.StripAccents())),
    "punctuation": table(lambda character: count_pieces(punctuation, f"a{character}") == 2),
    "decomposable": table(lambda character: nfkd.normalize_str(character) != character),
    "combiningClass": table(combining_class),
    "script": table(script_number),
}
target = Path(__file__).parent.parent / "src/engine/text/unicode-tables.json"
target.write_text(json.dumps(tables, indent=2) + "\n")
