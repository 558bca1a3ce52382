"""Tiny picture models for the opt-in test.

`make TOKENIZER` saves a model, its processor and pictures for each family in the working folder.
`train` runs two steps on each family's rows with `collator.py`, and writes what the model saw to `seen.json`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import transformers as hf
from PIL import Image

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.content is string %}{{ m.content }}{% else %}"
    "{% for p in m.content %}{% if p.type == 'image' %}PICTURE{% else %}{{ p.text }}{% endif %}{% endfor %}{% endif %}"
    "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
TEXT = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "bos_token_id": None,
    "eos_token_id": None,
}


def make_qwen(source: str) -> tuple[hf.ProcessorMixin, hf.PreTrainedModel]:
    marks = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>"]
    tokenizer = hf.AutoTokenizer.from_pretrained(source)
    tokenizer.add_tokens([*marks, "<|video_pad|>"], special_tokens=True)
    start, patch, end = tokenizer.convert_tokens_to_ids(marks)
    images = hf.Qwen2VLImageProcessor(min_pixels=3136, max_pixels=31360)
    template = TEMPLATE.replace("PICTURE", "".join(marks))
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}
    config = hf.Qwen2VLConfig(
        text_config={**TEXT, "vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2},
        image_token_id=patch,
        vision_start_token_id=start,
        vision_end_token_id=end,
    )
    processor = hf.Qwen2VLProcessor(images, tokenizer, hf.Qwen2VLVideoProcessor(), chat_template=template)
    return processor, hf.Qwen2VLForConditionalGeneration(config)


def make_gemma(source: str) -> tuple[hf.ProcessorMixin, hf.PreTrainedModel]:
    named = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
    tokenizer = hf.AutoTokenizer.from_pretrained(source, extra_special_tokens=named)
    images = hf.Gemma3ImageProcessor(size={"height": 56, "width": 56})
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.Gemma3Config(
        text_config={**TEXT, "vocab_size": len(tokenizer), "head_dim": 16},
        vision_config={**vision, "image_size": 56, "patch_size": 14},
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
    )
    template = TEMPLATE.replace("PICTURE", "<start_of_image>")
    processor = hf.Gemma3Processor(images, tokenizer, chat_template=template, image_seq_length=4)
    return processor, hf.Gemma3ForConditionalGeneration(config)


FAMILIES = {"qwen": make_qwen, "gemma": make_gemma}


def make(source: str) -> None:
    for name, make_family in FAMILIES.items():
        for part in make_family(source):
            part.save_pretrained(name)
    Image.new("RGB", (90, 200), "red").save("tall.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (640, 130), "blue").save("turned.jpg", exif=exif)


def train(name: str) -> dict[str, Any]:
    manual: dict[str, Any] = {}
    exec(Path("collator.py").read_text(), manual)
    processor = hf.AutoProcessor.from_pretrained(name)
    model = hf.AutoModelForImageTextToText.from_pretrained(name)
    inputs: set[str] = set()
    model.register_forward_pre_hook(lambda _, __, given: inputs.update(given), with_kwargs=True)
    settings = {"max_steps": 2, "per_device_train_batch_size": 2, "logging_steps": 1, "save_strategy": "no"}
    trainer = hf.Trainer(
        model,
        hf.TrainingArguments("runs", remove_unused_columns=False, use_cpu=True, report_to=[], **settings),
        data_collator=manual["picture_collator"](processor, "out"),
        train_dataset=manual["load_rows"](f"out/{name}.parquet"),
    )
    trainer.train()
    return {"losses": [entry["loss"] for entry in trainer.state.log_history if "loss" in entry], "inputs": [*inputs]}


if sys.argv[1] == "make":
    make(sys.argv[2])
else:
    Path("seen.json").write_text(json.dumps({name: train(name) for name in FAMILIES}))
