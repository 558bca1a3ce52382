"""Writes src/pictures/fixtures/expansions.json: each processor's files, and the text that it makes of each size.

It needs transformers 5.27, torch, torchvision, pillow and num2words. The opt-in test of the collator uses `MODELS` too.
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
GEMMA_4 = {"boi_token": "<|image>", "eoi_token": "<image|>", "image_token": "<|image|>"}
GEMMA_4 |= {"boa_token": "<|audio>", "eoa_token": "<audio|>", "audio_token": "<|audio|>"}
INTERNVL = {"start_image_token": "<img>", "end_image_token": "</img>", "context_image_token": "<IMG_CONTEXT>"}
LLAMA_4 = ["<|image_start|>", "<|image_end|>", "<|patch|>", "<|tile_x_separator|>", "<|tile_y_separator|>"]
UNUSED = {"image_mean", "image_std", "resample", "rescale_factor", "video_processor", "feature_extractor"}

# A processor, and the placeholder that its template prints.
Model = tuple[hf.ProcessorMixin, str]

rng = random.Random(0)
SIZES = [(1, 1), (14, 42), (70, 350), (364, 364), (365, 91), (640, 480), (2100, 10), (33, 4100), (1500, 751)]
SIZES += [(rng.randint(20, 1600), rng.randint(20, 1600)) for _ in range(8)]
SIZES += [(672, 336), (900, 900), (3000, 2), (5, 30)]


def tokenizer(*more: str, **named: str) -> hf.PreTrainedTokenizerFast:
    path = PACKAGE.parent.parent / "examples/tokenizer"
    loaded = hf.PreTrainedTokenizerFast.from_pretrained(path, extra_special_tokens=named)
    loaded.add_tokens([*TOKENS, *more], special_tokens=True)
    return loaded


def qwen(processor: type, video: type, **settings: object) -> Model:
    return processor(hf.Qwen2VLImageProcessor(**settings), tokenizer(), video()), "<|image_pad|>"


def idefics(tile: int, length: int, **settings: object) -> Model:
    sizes = {"size": {"longest_edge": length}, "max_image_size": {"longest_edge": tile}}
    return hf.Idefics3Processor(hf.Idefics3ImageProcessor(**sizes, **settings), tokenizer(), image_seq_len=3), "<image>"


def llava(side: int, **settings: object) -> Model:
    images = hf.CLIPImageProcessor(size={"shortest_edge": side}, crop_size=side)
    return hf.LlavaProcessor(images, tokenizer(), patch_size=14, **settings), "<image>"


def pixtral(patch: int, merge: int, **settings: object) -> Model:
    images = hf.PixtralImageProcessor(patch_size=patch, **settings)
    marks = tokenizer("[IMG]", "[IMG_BREAK]", "[IMG_END]")
    return hf.PixtralProcessor(images, marks, patch_size=patch, spatial_merge_size=merge), "[IMG]"


def gemma4(name: str, **settings: object) -> Model:
    sound, images, video = (
        getattr(hf, name + part) for part in ("AudioFeatureExtractor", "ImageProcessor", "VideoProcessor")
    )
    return getattr(hf, f"{name}Processor")(sound(), images(**settings), tokenizer(**GEMMA_4), video()), "<|image|>"


def glm(processor: type, name: str, **settings: object) -> Model:
    images, video = (getattr(hf, name + part) for part in ("ImageProcessor", "VideoProcessor"))
    marks = tokenizer("<|image|>", "<|video|>", "<|begin_of_video|>", "<|end_of_video|>")
    return processor(images(**settings), marks, video()), "<|image|>"


def internvl(side: int, **settings: object) -> Model:
    images = hf.GotOcr2ImageProcessor(size={"height": side, "width": side}, **settings)
    marks = tokenizer(**INTERNVL, video_token="<video>")
    return hf.InternVLProcessor(images, marks, hf.InternVLVideoProcessor(), image_seq_length=4), "<IMG_CONTEXT>"


def llama4(**settings: object) -> Model:
    return hf.Llama4Processor(hf.Llama4ImageProcessor(**settings), tokenizer("<|image|>", *LLAMA_4)), "<|image|>"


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
    "LLaVA 1.5": llava(336, vision_feature_select_strategy="default", num_additional_image_tokens=1),
    "LLaVA, all features": llava(224, vision_feature_select_strategy="full", num_additional_image_tokens=1),
    "Pixtral": pixtral(16, 1, size={"longest_edge": 1024}),
    "Pixtral, in a box": pixtral(16, 1, size={"height": 200, "width": 500}),
    "Mistral 3": pixtral(14, 2, size={"longest_edge": 1540}),
    "Gemma 4": gemma4("Gemma4"),
    "Gemma 4, unified": gemma4("Gemma4Unified", max_soft_tokens=70),
    "GLM-4.1V": glm(hf.Glm4vProcessor, "Glm4v"),
    "GLM-4.6V": glm(hf.Glm46VProcessor, "Glm46V", size={"shortest_edge": 50000, "longest_edge": 900000}),
    "GLM, in wider steps": glm(hf.Glm46VProcessor, "Glmga", patch_expand_factor=2),
    "GLM-5": glm(hf.Glm5NextProcessor, "Glm5Next", max_image_tokens=600),
    "GLM-5, in wider steps": glm(hf.Glm5NextProcessor, "Glm5Next", max_image_tokens=90, patch_expand_factor=2),
    "InternVL": internvl(448),
    "InternVL, 2 to 6 tiles": internvl(112, min_patches=2, max_patches=6),
    "Llama 4": llama4(),
    "Llama 4, on the largest canvas": llama4(
        size={"height": 112, "width": 112}, max_patches=6, resize_to_max_canvas=True
    ),
}


def expansion(processor: hf.ProcessorMixin, placeholder: str, size: tuple[int, int]) -> str | None:
    """The text's length and CRC-32, or None if the processor refuses the size."""
    quick = {"do_rescale": False, "do_normalize": False, "add_special_tokens": False}
    try:
        ids = processor(text=[placeholder], images=[[Image.new("RGB", size)]], **quick)["input_ids"]
    except (ValueError, RuntimeError):
        return None
    text = processor.tokenizer.decode(ids[0])
    return f"{len(text)} {zlib.crc32(text.encode())}"


def saved_settings(processor: hf.ProcessorMixin) -> object:
    with tempfile.TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        text = (Path(folder) / "processor_config.json").read_text()
    return json.loads(text, object_hook=lambda item: {key: item[key] for key in item if key not in UNUSED})


if __name__ == "__main__":
    # Only this processor needs num2words.
    small = hf.SmolVLMImageProcessor(size={"longest_edge": 1536}, max_image_size={"longest_edge": 384})
    MODELS["SmolVLM"] = (
        hf.SmolVLMProcessor(small, tokenizer(), hf.SmolVLMVideoProcessor(), image_seq_len=2),
        "<image>",
    )
    models = {
        name: {"config": saved_settings(processor), "texts": [expansion(processor, marker, size) for size in SIZES]}
        for name, (processor, marker) in MODELS.items()
    }
    text = re.sub(r'(?="config"|"texts")', "\n", json.dumps({"sizes": SIZES, "models": models}))
    (PACKAGE / "src/pictures/fixtures/expansions.json").write_text(text + "\n")
