"""Writes src/pictures/fixtures/expansions.json: each processor's files, and the text that it makes of each size.

It needs transformers 5, torch, torchvision, pillow and num2words.
"""

import json
import random
import re
import tempfile
import zlib
from pathlib import Path

import transformers as hf
from PIL import Image

PACKAGE = Path(__file__).parent.parent
NAMED = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
TOKENS = ["<|image_pad|>", "<|video_pad|>", "<image>", "<fake_token_around_image>"]
UNUSED = {"image_mean", "image_std", "resample", "rescale_factor", "video_processor"}

# A processor, and the placeholder that its template prints.
Model = tuple[hf.ProcessorMixin, str]

rng = random.Random(0)
SIZES = [(1, 1), (14, 42), (70, 350), (364, 364), (365, 91), (640, 480), (2100, 10), (33, 4100), (1500, 751)]
SIZES += [(rng.randint(20, 1600), rng.randint(20, 1600)) for _ in range(8)]


def tokenizer(**named: str) -> hf.PreTrainedTokenizerFast:
    path = PACKAGE.parent.parent / "examples/tokenizer"
    loaded = hf.PreTrainedTokenizerFast.from_pretrained(path, extra_special_tokens=named)
    loaded.add_tokens(TOKENS, special_tokens=True)
    return loaded


def qwen(processor: type, video: type, **settings: object) -> Model:
    return processor(hf.Qwen2VLImageProcessor(**settings), tokenizer(), video()), "<|image_pad|>"


def idefics(tile: int, length: int, **settings: object) -> Model:
    sizes = {"size": {"longest_edge": length}, "max_image_size": {"longest_edge": tile}}
    return hf.Idefics3Processor(hf.Idefics3ImageProcessor(**sizes, **settings), tokenizer(), image_seq_len=3), "<image>"


def llava(side: int, **settings: object) -> Model:
    images = hf.CLIPImageProcessor(size={"shortest_edge": side}, crop_size=side)
    return hf.LlavaProcessor(images, tokenizer(), patch_size=14, **settings), "<image>"


small = hf.SmolVLMImageProcessor(size={"longest_edge": 1536}, max_image_size={"longest_edge": 384})
cropping = hf.Gemma3ImageProcessor(do_pan_and_scan=True)
MODELS = {
    "Qwen2-VL": qwen(hf.Qwen2VLProcessor, hf.Qwen2VLVideoProcessor, min_pixels=3136, max_pixels=401408),
    "Qwen3-VL": qwen(
        hf.Qwen3VLProcessor,
        hf.Qwen3VLVideoProcessor,
        patch_size=16,
        size={"shortest_edge": 65536, "longest_edge": 900000},
    ),
    "Gemma 3": (hf.Gemma3Processor(cropping, tokenizer(**NAMED), image_seq_length=64), "<start_of_image>"),
    "Idefics3": idefics(364, 1456),
    "Idefics3, odd tiles": idefics(100, 333),
    "Idefics3, not resized": idefics(512, 512, do_resize=False),
    "Idefics3, not split": idefics(364, 728, do_image_splitting=False),
    "SmolVLM": (hf.SmolVLMProcessor(small, tokenizer(), hf.SmolVLMVideoProcessor(), image_seq_len=2), "<image>"),
    "LLaVA 1.5": llava(336, vision_feature_select_strategy="default", num_additional_image_tokens=1),
    "LLaVA, all features": llava(224, vision_feature_select_strategy="full", num_additional_image_tokens=1),
}


def expansion(processor: hf.ProcessorMixin, placeholder: str, size: tuple[int, int]) -> str | None:
    """The text's length and CRC-32, or None if the processor refuses the size."""
    try:
        ids = processor(text=[placeholder], images=[[Image.new("RGB", size)]], add_special_tokens=False)["input_ids"]
    except ValueError:
        return None
    text = processor.tokenizer.decode(ids[0])
    return f"{len(text)} {zlib.crc32(text.encode())}"


def saved_settings(processor: hf.ProcessorMixin) -> object:
    with tempfile.TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        text = (Path(folder) / "processor_config.json").read_text()
    return json.loads(text, object_hook=lambda item: {key: item[key] for key in item if key not in UNUSED})


models = {
    name: {"config": saved_settings(processor), "texts": [expansion(processor, placeholder, size) for size in SIZES]}
    for name, (processor, placeholder) in MODELS.items()
}
text = json.dumps({"sizes": SIZES, "models": models})
(PACKAGE / "src/pictures/fixtures/expansions.json").write_text(re.sub(r'(?="config"|"texts")', "\n", text) + "\n")
