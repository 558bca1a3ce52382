"""Prepares rows with pictures for each family, and writes to `seen.json` how their batches and training went.

Its argument is the path of Node. Importing torch is slow, so all of it happens in one process.
"""

import base64
import json
import runpy
import subprocess
import sys
from pathlib import Path

import torch
import transformers as hf
from PIL import Image
from transformers.image_utils import load_image

PACKAGES = Path(__file__).parents[3]
MODELS = runpy.run_path(str(PACKAGES / "chat-formats/scripts/make_picture_fixtures.py"))["MODELS"]
FAMILIES = ["Qwen2-VL", "Qwen3-VL", "Gemma 3", "Gemma 4", "Pixtral", "Mistral 3", "GLM-4.6V", "GLM-5", "InternVL"]
FAMILIES += ["Llama 4", "Idefics3, odd tiles", "LLaVA 1.5"]
PICTURES = [[], ["tall.png"], ["turned.jpg", "tall.png"], ["tall.png"]]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.content is string %}{{ m.content }}{% else %}"
    "{% for p in m.content %}{% if p.type == 'image' %}(PICTURE){% else %}{{ p.text }}{% endif %}{% endfor %}"
    "{% endif %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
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


def write_rows() -> None:
    Image.effect_noise((90, 200), 60).save("tall.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.radial_gradient("L").resize((640, 130)).convert("RGB").save("turned.jpg", exif=exif)
    embedded = base64.b64encode(Path("tall.png").read_bytes()).decode()
    rows = [
        {"instruction": "<image>" * len(images) + "What is this?", "output": "A colour.", "images": images}
        for images in [*PICTURES[:-1], [embedded]]
    ]
    Path("rows.json").write_text(json.dumps(rows))


def prepare(family: str, trainer: str) -> Path:
    folder = Path(f"{family} for {trainer}")
    command = [sys.argv[1], str(PACKAGES / "cli/dist/main.js"), "chat", "rows.json", "--tokenizer", f"./{family}"]
    subprocess.run([*command, "--trainer", trainer, "-o", folder], check=True)
    return folder


def compare_batches(family: str) -> list[dict[str, bool]]:
    """For each batch and each tensor that either side has, whether the two are equal."""
    processor, placeholder = MODELS[family]
    processor.chat_template = TEMPLATE.replace("PICTURE", placeholder)
    processor.save_pretrained(family)
    folder = prepare(family, "transformers")
    shipped = runpy.run_path(str(folder / "picture_collator.py"))
    rows = shipped["load_rows"](folder / "train.parquet")

    def compare(*places: int) -> dict[str, bool]:
        ours = shipped["picture_collator"](processor, folder)([rows[at] for at in places])
        images = [[load_image(name) for name in PICTURES[at]] for at in places]
        questions = [{"role": "user", "content": f"({placeholder})" * len(each) + "What is this?"} for each in images]
        texts = processor.apply_chat_template(
            [[turn, {"role": "assistant", "content": "A colour."}] for turn in questions]
        )
        padding = {"padding": True, "padding_side": "right", "return_tensors": "pt"}
        theirs = dict(processor(text=texts, images=images if any(images) else None, **padding))
        width = theirs["input_ids"].shape[1]
        theirs["labels"] = torch.tensor([(rows[at]["labels"] + [-100] * width)[:width] for at in places])
        both = ours.keys() & theirs.keys()
        return {
            name: name in both and ours[name].dtype == theirs[name].dtype and torch.equal(ours[name], theirs[name])
            for name in ours | theirs
        }

    return [compare(1, 2, 3), compare(0, 2), compare(0)]


def tiny_qwen(tokenizer: hf.PreTrainedTokenizerBase) -> hf.PreTrainedModel:
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}
    config = hf.Qwen2VLConfig(
        text_config={**TEXT, "vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2},
        image_token_id=tokenizer.convert_tokens_to_ids("<|image_pad|>"),
    )
    return hf.Qwen2VLForConditionalGeneration(config)


def tiny_gemma(tokenizer: hf.PreTrainedTokenizerBase) -> hf.PreTrainedModel:
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.Gemma3Config(
        text_config={**TEXT, "vocab_size": len(tokenizer), "head_dim": 16},
        vision_config={**vision, "image_size": 224, "patch_size": 14},
        mm_tokens_per_image=64,
        image_token_index=tokenizer.image_token_id,
    )
    return hf.Gemma3ForConditionalGeneration(config)


TINY_MODELS = {"Qwen2-VL": tiny_qwen, "Gemma 3": tiny_gemma}


def train(family: str, trainer: str) -> list[float]:
    """A model raises if its picture tokens and pixels differ in number."""
    TINY_MODELS[family](MODELS[family][0].tokenizer).save_pretrained(family)
    folder = prepare(family, trainer)
    flags = "--output_dir run --max_steps 2 --per_device_train_batch_size 2 --logging_steps 1 --use_cpu --bf16 false"
    given, sys.argv = sys.argv, ["train.py", family, *flags.split(), "--save_strategy", "no"]
    sys.path.insert(0, str(folder))
    history = runpy.run_path(str(folder / "train.py"))["trainer"].state.log_history
    sys.argv = given
    return [entry["loss"] for entry in history if "loss" in entry]


write_rows()
batches = {family: compare_batches(family) for family in FAMILIES}
losses = {f"{family}, {name}": train(family, name) for family in TINY_MODELS for name in ("transformers", "trl")}
Path("seen.json").write_text(json.dumps({"batches": batches, "losses": losses}))
