"""Trains a tiny Qwen3 on the rows of one file, and prints what it generates for the prompts of another."""

import json
import sys
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import Qwen3Config, Qwen3ForCausalLM

STEPS = 60
MOST_NEW_TOKENS = 60


def train(rows: list[dict[str, list[int]]], vocabulary_size: int) -> tuple[Qwen3ForCausalLM, float]:
    """Every step sees all the rows. Padding follows the last token, where causal attention never reaches it."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 2, "head_dim": 24}
    config = Qwen3Config(vocab_size=vocabulary_size, num_attention_heads=4, num_key_value_heads=4, **sizes)
    model = Qwen3ForCausalLM(config)
    batch = {
        column: pad_sequence([torch.tensor(row[column]) for row in rows], batch_first=True, padding_value=padding)
        for column, padding in (("input_ids", 0), ("labels", -100))
    }
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3, betas=(0.9, 0.95))
    for _ in range(STEPS):
        loss = model(**batch).loss
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
    return model.eval(), loss.item()


def generate(model: Qwen3ForCausalLM, ids: list[int], stop_ids: list[int]) -> list[int]:
    prompt = torch.tensor([ids])
    limits = {"max_new_tokens": MOST_NEW_TOKENS, "eos_token_id": stop_ids, "pad_token_id": 0}
    output = model.generate(prompt, attention_mask=torch.ones_like(prompt), do_sample=False, **limits)
    reply: list[int] = output[0, len(ids) :].tolist()
    return reply


def main(rows_file: str, prompts_file: str, vocabulary_size: str) -> None:
    rows = [json.loads(line) for line in Path(rows_file).read_text().splitlines()]
    model, loss = train(rows, int(vocabulary_size))
    prompts = json.loads(Path(prompts_file).read_text())
    print(json.dumps({"loss": loss, "replies": [generate(model, each["ids"], each["stopIds"]) for each in prompts]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
