// The file that a trainer's folder gets when its rows have pictures. It knows no family of models: whatever the model's
// own processor makes of the pictures is handed on.
import { SIGNATURE } from "./trainer.js";

export const PICTURE_COLLATOR = `${SIGNATURE}
"""Pads tokenprep's rows, and adds the pixels of their pictures. It takes conversations that are not packed."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import PIL.Image
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import ProcessorMixin
from transformers.image_utils import load_image

Row = dict[str, Any]


def load_rows(file: str | Path) -> datasets.Dataset:
    rows = datasets.Dataset.from_parquet(str(file))
    # The paths start at the file's folder, which datasets does not know, so it must not open them.
    return rows.cast_column("images", datasets.List(datasets.Image(decode=False)))


def picture_collator(
    processor: ProcessorMixin, folder: str | Path, dtype: torch.dtype | None = None
) -> Callable[[list[Row]], dict[str, Any]]:
    """Paths start at the folder. The dtype is the model's: Llama 4's pixels come in bfloat16, whatever its weights are."""
    padding = {"input_ids": processor.tokenizer.pad_token_id, "attention_mask": 0, "labels": -100}

    def load(image: Row) -> PIL.Image.Image:
        return load_image(PIL.Image.open(io.BytesIO(image["bytes"]) if image["bytes"] else Path(folder, image["path"])))

    def collate(rows: list[Row]) -> dict[str, Any]:
        batch = {
            name: pad_sequence([torch.tensor(row[name]) for row in rows], batch_first=True, padding_value=value)
            for name, value in padding.items()
        }
        images = [[load(image) for image in row["images"] or []] for row in rows]
        # A processor overrides settings of its image processor, so it is called whole, on a text of placeholders.
        texts = [processor.image_token * len(pictures) or "." for pictures in images]
        made = processor(text=texts, images=images if any(images) else None, padding=True, return_tensors="pt")
        # That text also shows which tokens the processor marks as a picture's.
        for name in {"token_type_ids", "mm_token_type_ids"} & made.keys():
            batch[name] = torch.isin(batch["input_ids"], made["input_ids"][made[name] == 1]).long()
        return {**(made.to(dtype) if dtype else made), **batch}

    return collate
`;
