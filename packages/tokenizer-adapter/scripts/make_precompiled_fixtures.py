"""Writes src/engine/fixtures/precompiled.json: a small table of rules, and what Python `tokenizers` makes of texts."""

import base64
import itertools
import json
import struct
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

RULES = {
    "ª": "a",
    "ﬁ": "fi",
    "½": "1⁄2",
    "𝐀": "A",
    "´": " \u0301",
    "\t": " ",
    "\r": " ",
    "\n": " ",
    "\x01": "",
    "\u200b": "",
    "e\u0301": "é",
    "ｶ": "カ",
    "ｶﾞ": "ガ",
}
# U+1ACE is a mark to Python, and U+1ACF to U+1AEB are marks only in a later Unicode.
PIECES = [*RULES, "x", "\u0301", "\u200d", "\u0600", "😀", "\u1ace", "\u1acf", "\u1aeb"]
TEXTS = [
    *("".join(pair) for pair in itertools.product(PIECES, repeat=2)),
    "e\u0301\u0301 e\u0301\u0301\u0301 ª\u0301\u0301",
    "\x01\x01a\x01ﬁ\r\n\r\nb",
    "\u0600ª\u0301 \u1acfª\u0301",
]


def compile_rules(rules: dict[str, str]) -> bytes:
    """A double-array trie, as SentencePiece stores it. The child of a node by a byte is at `base ^ byte`."""
    units = {0: 0}
    bases: set[int] = set()
    replacements = bytearray()

    def place(node: int, tails: dict[bytes, str]) -> None:
        labels = sorted({tail[0] if tail else 0 for tail in tails})
        base = next(b for b in itertools.count(1) if b not in bases and all(b ^ one not in units for one in labels))
        bases.add(base)
        units[node] |= (node ^ base) << 10
        units.update({base ^ label: label for label in labels})
        if b"" in tails:
            units[node] |= 0x100
            units[base] = 0x80000000 | len(replacements)
            replacements.extend(tails[b""].encode() + b"\0")
        for label in filter(None, labels):
            place(base ^ label, {tail[1:]: new for tail, new in tails.items() if tail[:1] == bytes([label])})

    place(0, {old.encode(): new for old, new in rules.items()})
    size = (max(units) | 0xFF) + 1
    return struct.pack(f"<{size + 1}I", 4 * size, *(units.get(at, 0) for at in range(size))) + replacements


def main() -> None:
    table = compile_rules(RULES)
    # Each character is a token, so the tokens show the normalized text and where each character came from.
    characters = sorted(set("".join([*TEXTS, *RULES.values()])))
    tokenizer = Tokenizer(models.WordLevel({one: at for at, one in enumerate(characters)}, "x"))
    tokenizer.normalizer = normalizers.Precompiled(table)
    tokenizer.pre_tokenizer = pre_tokenizers.FixedLength(1)
    file = json.loads(tokenizer.to_str())
    assert base64.b64decode(file["normalizer"]["precompiled_charsmap"]) == table
    cases = [
        [text, "".join(encoding.tokens), [offset for pair in encoding.offsets for offset in pair]]
        for text, encoding in zip(TEXTS, tokenizer.encode_batch(TEXTS), strict=True)
    ]
    target = Path(__file__).parent.parent / "src/engine/fixtures/precompiled.json"
    target.write_text(json.dumps({"file": file, "cases": cases}, separators=(",", ":")) + "\n")


main()
