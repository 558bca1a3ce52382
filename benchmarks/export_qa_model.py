"""Exports an extractive QA model to a folder that `tokenprep qa answer` loads.

pip install torch onnx transformers
python benchmarks/export_qa_model.py distilbert/distilbert-base-cased-distilled-squad FOLDER
"""

import inspect
import sys
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer


def export(name: str, folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForQuestionAnswering.from_pretrained(name, attn_implementation="eager").eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    sample = tokenizer("Who came?", "Ann came.", return_tensors="pt")
    # DistilBERT takes no token_type_ids, though its tokenizer may give them.
    arguments = inspect.signature(model.forward).parameters
    inputs = [key for key in ("input_ids", "attention_mask", "token_type_ids") if key in sample and key in arguments]
    outputs = ["start_logits", "end_logits"]
    (folder / "onnx").mkdir(exist_ok=True)
    torch.onnx.export(
        model,
        tuple(sample[key] for key in inputs),
        str(folder / "onnx/model.onnx"),
        input_names=inputs,
        output_names=outputs,
        dynamic_axes={key: {0: "batch", 1: "tokens"} for key in inputs + outputs},
        dynamo=False,
    )


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
