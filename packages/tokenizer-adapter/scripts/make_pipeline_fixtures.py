"""Writes src/engine/fixtures/pipelines.json: small pipelines of every stage, and what Python `tokenizers` gives."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

Json = dict[str, Any]

CORPUS = ["the cat sat on the mat, and the rat ran at the hat.", "it's 12 or 345; don't stop, naïve café 你好 Über"] * 3
TEXTS = [
    "",
    "The cat's  hat: 12345!",
    "  don't stop \n\n at the mat \t",
    "naïve Cafe\u0301 a\u0308\u0323 ΟΔΟΣ İ ﬁ ½ 한",
    "😀 a😀t 𠀀你好\x85\ufeff\x00\u200b▁x",
    "<s> cat <mask> hat<r>  at sat ing going MAT</s>",
]
SPECIALS = ["<unk>", "<s>", "</s>"]


def trained(model: models.Model, trainer: trainers.Trainer, splitter: pre_tokenizers.PreTokenizer) -> Json:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    tokenizer.train_from_iterator(CORPUS, trainer)
    model_json: Json = json.loads(tokenizer.to_str())["model"]
    return model_json


def with_bytes(model: Json) -> Json:
    names = [f"<0x{byte:02X}>" for byte in range(256)]
    if isinstance(model["vocab"], list):
        return {**model, "byte_fallback": True, "vocab": model["vocab"] + [[name, 0.0] for name in names]}
    vocab = {**model["vocab"], **{name: len(model["vocab"]) + at for at, name in enumerate(names)}}
    return {**model, "byte_fallback": True, "fuse_unk": True, "vocab": vocab}


def make_models() -> Json:
    words, marked = pre_tokenizers.Whitespace(), pre_tokenizers.Metaspace()
    common: Json = {"special_tokens": SPECIALS, "show_progress": False}
    affixes: Json = {"continuing_subword_prefix": "##", "end_of_word_suffix": "</w>"}
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe = trained(models.BPE(unk_token="<unk>"), trainers.BpeTrainer(vocab_size=70, **common), marked)
    unigram = trained(models.Unigram(), trainers.UnigramTrainer(vocab_size=50, unk_token="<unk>", **common), marked)
    byte_trainer = trainers.BpeTrainer(vocab_size=300, initial_alphabet=alphabet, **common)
    return {
        "bpe": bpe,
        "bpe fused": {**bpe, "fuse_unk": True, "merges": [" ".join(pair) for pair in bpe["merges"]]},
        "bpe whole words": {**bpe, "ignore_merges": True, "merges": bpe["merges"][:5]},
        "bpe with bytes": with_bytes(bpe),
        "bpe affixes": trained(models.BPE(unk_token="<unk>"), trainers.BpeTrainer(**affixes, **common), words),
        "bytes": trained(models.BPE(), byte_trainer, pre_tokenizers.ByteLevel()),
        "unigram": unigram,
        "unigram with bytes": with_bytes(unigram),
        "pieces": trained(
            models.WordPiece(unk_token="<unk>"), trainers.WordPieceTrainer(vocab_size=70, **common), words
        ),
        "words": trained(models.WordLevel(unk_token="<unk>"), trainers.WordLevelTrainer(**common), words),
    }


def stage(kind: str, **fields: object) -> Json:
    return {"type": kind, **fields}


def added(content: str, **flags: bool) -> Json:
    names = ["single_word", "lstrip", "rstrip", "normalized", "special"]
    return {"id": 0, "content": content, **dict.fromkeys(names, False), **flags}


def byte_level(prefix: bool = False, regex: bool = True) -> Json:
    return stage("ByteLevel", add_prefix_space=prefix, trim_offsets=True, use_regex=regex)


def metaspace(scheme: str = "always", split: bool = True) -> Json:
    return stage("Metaspace", replacement="▁", prepend_scheme=scheme, split=split)


TOKENS = [
    added("<s>", special=True),
    added("<mask>", lstrip=True, special=True),
    added("<r>", rstrip=True),
    added("ing", single_word=True),
    added("Mat", normalized=True),
]
NORMALIZERS = [
    *(stage(kind) for kind in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]),
    stage("BertNormalizer", clean_text=True, handle_chinese_chars=True, strip_accents=None, lowercase=True),
    stage("Strip", strip_left=True, strip_right=True),
    stage("Prepend", prepend="▁"),
    *(stage("Replace", pattern=pattern, content="😀_") for pattern in [{"String": "at"}, {"Regex": r"\s+"}]),
    stage("Replace", pattern={"Regex": " {2,}"}, content="▁"),
]
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
SPLITTERS = [
    *(stage(kind) for kind in ["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts", "Punctuation"]),
    *(stage("Digits", individual_digits=each) for each in [True, False]),
    *(
        stage("Split", pattern={"Regex": r"\s"}, behavior=how, invert=flip)
        for how in BEHAVIORS
        for flip in [False, True]
    ),
    stage("CharDelimiterSplit", delimiter="a"),
    stage("FixedLength", length=3),
    metaspace("first"),
    metaspace("never", split=False),
]
SENTENCEPIECE_DECODER = stage(
    "Sequence",
    decoders=[
        stage("Replace", pattern={"String": "▁"}, content=" "),
        stage("ByteFallback"),
        stage("Fuse"),
        stage("Strip", content=" ", start=1, stop=0),
    ],
)
EDGES: Json = {"cls": ["<s>", 1], "sep": ["</s>", 2]}


def pipelines() -> list[Json]:
    spaces = stage("Replace", pattern={"String": " "}, content="▁")
    sentencepiece = stage("Sequence", normalizers=[stage("Prepend", prepend="▁"), spaces])
    words: Json = {"pre_tokenizer": stage("Whitespace")}
    lower: Json = {"normalizer": stage("Lowercase"), "added_tokens": TOKENS}
    in_bytes: Json = {"model": "bytes", "decoder": byte_level()}
    roberta = stage("RobertaProcessing", **EDGES, trim_offsets=True, add_prefix_space=False)
    then_digits = stage("Sequence", pretokenizers=[byte_level(), stage("Digits", individual_digits=True)])
    return [
        *({"model": "bpe", "normalizer": normalizer} for normalizer in NORMALIZERS),
        *({"model": "words", "pre_tokenizer": splitter, "added_tokens": TOKENS[:1]} for splitter in SPLITTERS),
        *({"model": name, "pre_tokenizer": metaspace(), "decoder": metaspace()} for name in ["bpe fused", "unigram"]),
        {"model": "bpe whole words", "pre_tokenizer": metaspace(), **lower},
        {"model": "bpe with bytes", "normalizer": sentencepiece, "decoder": SENTENCEPIECE_DECODER},
        {"model": "unigram with bytes", "pre_tokenizer": metaspace(), "decoder": SENTENCEPIECE_DECODER},
        {"model": "bpe affixes", **words, "decoder": stage("BPEDecoder", suffix="</w>")},
        {"model": "pieces", **words, **lower, "decoder": stage("WordPiece", prefix="##", cleanup=True)},
        {"model": "pieces", **words, "post_processor": stage("BertProcessing", **EDGES)},
        {"model": "bpe", "decoder": stage("CTC", pad_token="<unk>", word_delimiter_token="a", cleanup=True)},
        {**in_bytes, "pre_tokenizer": byte_level(prefix=True), "post_processor": byte_level(prefix=True)},
        {**in_bytes, "pre_tokenizer": byte_level(), "post_processor": roberta, **lower},
        {**in_bytes, "pre_tokenizer": byte_level(regex=False)},
        {**in_bytes, "pre_tokenizer": then_digits},
    ]


def answers(tokenizer: Tokenizer, text: str) -> Json:
    encoding = tokenizer.encode(text)
    return {
        "ids": encoding.ids,
        "offsets": [offset for pair in encoding.offsets for offset in pair],
        "wordIds": [-1 if word is None else word for word in encoding.word_ids],
        "decoded": tokenizer.decode(encoding.ids, skip_special_tokens=False),
    }


def main() -> None:
    made = make_models()
    cases = []
    for pipeline in pipelines():
        tokenizer = Tokenizer.from_str(json.dumps({**pipeline, "model": made[pipeline["model"]]}))
        cases.append({"pipeline": pipeline, "answers": [answers(tokenizer, text) for text in TEXTS]})
    fixtures = json.dumps({"texts": TEXTS, "models": made, "cases": cases}, separators=(",", ":"))
    target = Path(__file__).parent.parent / "src/engine/fixtures/pipelines.json"
    target.write_text(fixtures.replace('{"pipeline"', '\n{"pipeline"') + "\n")


main()
