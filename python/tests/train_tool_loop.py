"""Trains two steps of multi-turn GRPO, and prints what was sampled and what was trained.

A random model calls no tool, so its first reply is dictated, letter by letter, as no tokenizer would spell it.
"""

import json
import sys
from typing import Any

import tokenprep
import transformers
import trl
from datasets import Dataset
from tokenprep.trl import ToolLoop

Ids = list[int]
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
sampled: list[Ids] = []
trained: list[Ids] = []
results: list[str] = []


def tide(port: str) -> str:
    """Gives the time of high tide.

    Args:
        port: the port's name.
    """
    return f"06:10 in {port}"


def reward(turns: list[list[dict[str, str]]], **columns: object) -> list[float]:
    results.extend(episode[1]["content"] for episode in turns)
    return [float(len(episode[-1]["content"])) for episode in turns]


def encode(text: str) -> Ids:
    return list(tokenizer.encode(text, add_special_tokens=False))


class Watched(trl.GRPOTrainer):
    def _generate_single_turn(self, prompts: list[Ids], *rest: object) -> object:
        if "06:10" not in tokenizer.decode(prompts[0]):
            spelt = [one for letter in '{"name":"tide","arguments":{"port":"Brest"}}' for one in encode(letter)]
            self.call = encode("<tool_call>\n") + spelt + encode("\n</tool_call><|im_end|>")
            return [self.call] * len(prompts), None, None
        self.generation_config.max_new_tokens = 12
        generated = super()._generate_single_turn(prompts, *rest)
        sampled.extend(self.call + ids for ids in generated[0])
        return generated

    def _compute_loss(self, model: object, inputs: dict[str, Any]) -> object:
        masks = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
        trained.extend(ids[mask].tolist() for ids, mask in zip(inputs["completion_ids"], masks, strict=True))
        return super()._compute_loss(model, inputs)


transformers.set_seed(0)
shape = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
config = transformers.LlamaConfig(vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **shape)
transformers.LlamaForCausalLM(config).save_pretrained("model")
steps = {"max_steps": 2, "per_device_train_batch_size": 4, "num_generations": 2, "max_completion_length": 200}
with tokenprep.Encoder(sys.argv[1]) as encoder:
    Watched(
        "model",
        reward_funcs=reward,
        args=trl.GRPOConfig("run", use_cpu=True, bf16=False, report_to=[], save_strategy="no", **steps),
        train_dataset=Dataset.from_list([{"prompt": [{"role": "user", "content": f"Tide {n}?"}]} for n in range(4)]),
        processing_class=tokenizer,
        rollout_func=ToolLoop(encoder, [tide]),
    ).train()
print("\n" + json.dumps({"sampled": sorted(sampled), "trained": sorted(trained), "results": results}))
