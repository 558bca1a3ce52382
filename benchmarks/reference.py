"""The Python side of the benchmarks: `reference.py TASK` reads its arguments as JSON and prints CPU seconds."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def seconds(work: Callable[[], object]) -> float:
    before = time.process_time()
    work()
    return time.process_time() - before


def encode(file: str, corpora: list[list[list[str]]], library: str) -> list[float]:
    """For each corpus: the time of its second part, after a warm-up on its first."""
    if library == "gigatoken":
        import gigatoken

        fast = gigatoken.Tokenizer(file)

        def run(texts: list[str]) -> object:
            return fast.encode_batch(texts, parallel=False)
    else:
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(file)
        if library == "compiled":
            tokenizer = tokenizer.compile()

        def run(texts: list[str]) -> object:
            encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
            return [encoding.offsets for encoding in encodings] if library == "offsets" else encodings

    def run_all(texts: list[str]) -> float:
        return sum(seconds(partial(run, texts[at : at + 64])) for at in range(0, len(texts), 64))

    return [[run_all(part) for part in corpus][1] for corpus in corpora]


def chat(folder: str, rows: list[Row]) -> float:
    from transformers import PreTrainedTokenizerFast

    template = json.loads(Path(folder, "tokenizer_config.json").read_text())["chat_template"]
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json", chat_template=template)
    return seconds(lambda: [len(tokenizer.apply_chat_template(row["messages"], row.get("tools"))) for row in rows])


def qa(folder: str, rows: list[Row]) -> float:
    """The tokenizer call with which Retro-Reader's features begin. Its labelling would come on top."""
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json", pad_token="[PAD]")
    options = {"truncation": "only_second", "max_length": 512, "stride": 128, "padding": "max_length"}

    def run(batch: list[Row]) -> None:
        pairs = [[row[key] for row in batch] for key in ("question", "context")]
        tokenizer(*pairs, **options, return_overflowing_tokens=True, return_offsets_mapping=True)

    return sum(seconds(partial(run, rows[at : at + 100])) for at in range(0, len(rows), 100))


def code(folder: str, warm_up: list[str], texts: list[str]) -> float:
    """CodeGeeX's method: spell runs of spaces as tokens, then tokenize."""
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.add_special_tokens([f"<|extratoken_{number}|>" for number in range(1, 144)])

    def run(text: str) -> int:
        for length in range(10, 1, -1):
            text = text.replace(" " * length, f"<|extratoken_{length + 8}|>")
        return len(tokenizer.encode(text).ids)

    sum(map(run, warm_up))
    return seconds(lambda: sum(map(run, texts)))


TASKS: dict[str, Callable[..., object]] = {"encode": encode, "chat": chat, "qa": qa, "code": code}
print(json.dumps(TASKS[sys.argv[1]](**json.load(sys.stdin))))
