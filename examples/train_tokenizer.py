"""Trains the example tokenizer, a small byte-level BPE, on the example conversations."""

import json
import re
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers.utils.chat_template_utils import render_jinja_template

HERE: Path = Path(__file__).parent
SPECIAL_TOKENS: list[str] = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
TOOL_TAGS: list[str] = ["<tool_call>", "</tool_call>"]


def training_texts() -> list[str]:
    """The rendered conversations, less the tokens that are added whole."""
    template = (HERE / "tokenizer/chat_template.jinja").read_text("utf-8")
    added = re.compile("|".join(map(re.escape, SPECIAL_TOKENS + TOOL_TAGS)))
    texts: list[str] = []
    for line in (HERE / "chat.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        [text], _ = render_jinja_template([row["messages"]], tools=row.get("tools"), chat_template=template)
        texts += added.split(text)
    return texts


def main() -> None:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=1022, special_tokens=SPECIAL_TOKENS, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(training_texts(), trainer)
    tokenizer.add_tokens(TOOL_TAGS)
    tokenizer.save(str(HERE / "tokenizer/tokenizer.json"), pretty=False)


if __name__ == "__main__":
    main()
