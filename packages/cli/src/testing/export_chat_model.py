"""Exports a chat model to a folder that `@huggingface/transformers` loads: python export_chat_model.py NAME FOLDER."""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, PreTrainedModel


class WithFlatCache(torch.nn.Module):
    """ONNX takes the cache as one tensor for each layer's keys, and one for its values."""

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, position_ids: torch.Tensor, *past: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        # The library's own mask is built by code that cannot be traced.
        is_later = attention_mask.cumsum(1)[:, None, None, :] - 1 > position_ids[:, None, :, None]
        mask = is_later.float() * torch.finfo(torch.float32).min
        logits = self.model(input_ids, mask, position_ids, cache, logits_to_keep=1).logits
        return (logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values)))


def export(name: str, folder: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager", dtype=torch.float32).eval()
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    config = model.config
    config.save_pretrained(folder)
    model.generation_config.save_pretrained(folder)
    parts = [f"{layer}.{kind}" for layer in range(config.num_hidden_layers) for kind in ("key", "value")]
    inputs = ["input_ids", "attention_mask", "position_ids"]
    past, present = ([f"{prefix}.{part}" for part in parts] for prefix in ("past_key_values", "present"))
    cache = [torch.zeros(1, config.num_key_value_heads, 2, config.head_dim) for _ in parts]
    (folder / "onnx").mkdir(exist_ok=True)
    with torch.no_grad():
        torch.onnx.export(
            WithFlatCache(model),
            (torch.tensor([[5, 6, 7]]), torch.ones(1, 5, dtype=torch.int64), torch.tensor([[2, 3, 4]]), *cache),
            str(folder / "onnx/model.onnx"),
            input_names=inputs + past,
            output_names=["logits", *present],
            dynamic_axes={
                **{key: {1: f"{key}_length"} for key in inputs},
                **{key: {2: "past_sequence_length"} for key in past},
                **{key: {2: "total_sequence_length"} for key in present},
            },
            dynamo=False,
        )


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
