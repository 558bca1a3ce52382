"""The Python side of the benchmarks: `reference.py TASK` reads its arguments as JSON and prints CPU seconds."""

import json
import mmap
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def seconds(work: Callable[[], object]) -> float:
    before = time.process_time()
    work()
    return time.process_time() - before


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def load_encoder(file: str, library: str) -> Callable[[list[str]], int]:
    """A function that encodes texts by the library's fastest call on one thread, and counts their tokens."""
    if library == "gigatoken":
        encode_one = import_module("gigatoken").Tokenizer(file).encode
        return lambda texts: sum(len(encode_one(text)) for text in texts)
    tokenizers = import_module("tokenizers")
    tokenizer = tokenizers.Tokenizer.from_file(file)
    if library == "compiled":
        tokenizers.set_max_threads(1)
        encode_one = tokenizer.compile().encode
        return lambda texts: sum(len(encode_one(text, add_special_tokens=False)) for text in texts)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda texts: sum(
        len(encoding.offsets)
        for at in range(0, len(texts), 64)
        for encoding in tokenizer.encode_batch(texts[at : at + 64], add_special_tokens=False)
    )


def encode(folder: str, corpora: list[list[list[str]]], library: str) -> Row:
    """The same measures as `encode-once.ts` takes."""
    import_module("gigatoken" if library == "gigatoken" else "tokenizers")
    memory, started = resident_megabytes(), time.perf_counter()
    count = load_encoder(f"{folder}/tokenizer.json", library)
    count(["a"])
    load = time.perf_counter() - started
    times, tokens = [], 0
    for warm_up, unseen in corpora:
        count(warm_up)
        before = time.process_time()
        tokens += count(unseen)
        times.append(time.process_time() - before)
    return {"load": load, "seconds": times, "tokens": tokens, "megabytes": resident_megabytes() - memory}


def train_pieces(folder: str, texts: list[str]) -> list[str]:
    """The paths of a BPE and a Unigram model of SentencePiece."""
    train = import_module("sentencepiece").SentencePieceTrainer.train
    lines = [line for text in texts for line in text.split("\n")]
    for kind in ("bpe", "unigram"):
        train(sentence_iterator=iter(lines), model_prefix=f"{folder}/{kind}", model_type=kind, minloglevel=2)
    return [f"{folder}/bpe.model", f"{folder}/unigram.model"]


def chat(folder: str, rows: list[Row], template: str | None = None, each_turn: bool = False) -> float:
    """With `each_turn`, every answer takes a call, as it must under a template that forgets reasoning."""
    from transformers import PreTrainedTokenizerFast

    template = template or json.loads(Path(folder, "tokenizer_config.json").read_text())["chat_template"]
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json", chat_template=template)

    def encode_row(messages: list[Row], tools: list[Row] | None) -> int:
        ends = range(2, len(messages) + 1, 2) if each_turn else [len(messages)]
        return sum(len(tokenizer.apply_chat_template(messages[:end], tools)) for end in ends)

    return seconds(lambda: [encode_row(row["messages"], row.get("tools")) for row in rows])


def tml(renderer: str, rows: list[Row]) -> float:
    """Its training examples stay native objects: no list of ids is made."""
    read = import_module("tml_renderers.chat").OpenAIMessage.from_openai_chat_dicts
    render = getattr(import_module("tml_renderers.renderers"), renderer)().render_for_sft
    for message in (message for row in rows for message in row["messages"]):
        for call in message.get("tool_calls", []):
            call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
    return seconds(lambda: [len(render(read(row["messages"], tools=row.get("tools")))) for row in rows])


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


def teich(path: str) -> dict[str, float]:
    """From a log to lines of JSON, without the time of the imports."""
    convert = import_module("teich.converter").convert_traces_to_training_data
    cpu = seconds(lambda: Path(f"{path}.teich").write_text("\n".join(map(json.dumps, convert(path)))))
    return {"cpuSeconds": cpu, "peakMegabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000}


def rollouts(folder: str, family: str, tools: list[Row], episodes: list[Row]) -> dict[str, object]:
    """For each episode, the time of parsing its replies and of its whole rollout, and its last prompt."""
    tokenizer = import_module("transformers").PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")
    # The Llama renderer asks for this token, which our copy of that vocabulary lacks. No episode has it.
    tokenizer.add_tokens(["<|eom_id|>"], special_tokens=True)
    renderer = getattr(import_module("renderers"), family)(tokenizer)
    prompts: list[list[int]] = []

    def parse(episode: Row, prompt: list[int]) -> None:
        for step in episode["steps"]:
            renderer.parse_response(step["ids"], tools=tools, prompt_ids=prompt)

    def roll_out(episode: Row) -> None:
        prompt = renderer.render_ids(episode["messages"], tools=tools, add_generation_prompt=True)
        for step in episode["steps"]:
            renderer.parse_response(step["ids"], tools=tools, prompt_ids=prompt)
            prompt = renderer.bridge_to_next_turn(prompt, step["ids"], step["results"], tools=tools).token_ids
        prompts.append(prompt)

    first = [renderer.render_ids(each["messages"], tools=tools, add_generation_prompt=True) for each in episodes]
    return {
        "parsing": [seconds(partial(parse, each, prompt)) for each, prompt in zip(episodes, first, strict=True)],
        "rollout": [seconds(partial(roll_out, each)) for each in episodes],
        "prompts": prompts,
    }


TASKS: dict[str, Callable[..., object]] = {
    "encode": encode,
    "train_pieces": train_pieces,
    "chat": chat,
    "tml": tml,
    "qa": qa,
    "code": code,
    "teich": teich,
    "rollouts": rollouts,
}
print(json.dumps(TASKS[sys.argv[1]](**json.load(sys.stdin))))
