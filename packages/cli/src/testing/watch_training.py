"""Trains a tiny model for two steps on each folder that is named, and writes what the model was given to `seen.json`.

Usage: watch_training.py TRAINER TOKENIZER FOLDER... Each run starts from the folder's own `train.py` or YAML lines.
"""

import json
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

import torch
import transformers
import yaml

MODEL = "model"
COMMON = {"max_steps": 2, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False, "report_to": "none"}

batches: list[dict[str, object]] = []
losses: list[float] = []
split_sizes: dict[str, int] = {}


def save_tiny_model(tokenizer_folder: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer_folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    # Large weights, so that attention across samples would change the loss by far more than rounding does.
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.5, **sizes)
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(MODEL)
    tokenizer.save_pretrained(MODEL)


def loss_apart(batch: dict[str, torch.Tensor]) -> float:
    """The untrained model's loss on a batch's samples, each in a forward pass of its own."""
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    total, count = 0.0, 0
    for ids, labels, positions in zip(batch["input_ids"], batch["labels"], batch["position_ids"], strict=True):
        starts = (positions == 0).nonzero().flatten()[1:]
        for sample, wanted in zip(ids.tensor_split(starts), labels.tensor_split(starts), strict=True):
            trained = int((wanted[1:] != -100).sum())
            if trained:
                logits = model(sample[None]).logits[0, :-1]
                total += torch.nn.functional.cross_entropy(logits, wanted[1:], reduction="sum").item()
                count += trained
    return total / count


def watch() -> None:
    """Every trainer here builds on that of transformers, so one hook sees the batches of all."""
    training_step: Callable[..., torch.Tensor] = transformers.Trainer.training_step

    def watched(trainer: transformers.Trainer, model: object, inputs: object, *more: object) -> torch.Tensor:
        split_sizes.update(train=len(trainer.train_dataset), validation=len(trainer.eval_dataset or ()))
        prepare_inputs = trainer._prepare_inputs

        def note(given: object) -> object:
            batch = prepare_inputs(given)
            tensors = {name: value for name, value in batch.items() if torch.is_tensor(value) and value.ndim <= 2}
            batches.append({name: value.clone() for name, value in tensors.items()})
            return batch

        trainer._prepare_inputs = note
        loss = training_step(trainer, model, inputs, *more)
        del trainer._prepare_inputs
        losses.append(float(loss))
        return loss

    transformers.Trainer.training_step = watched


def run_script(folder: Path) -> None:
    script = folder / "train.py"
    flags = [f"--{name}={value}" for name, value in {**COMMON, "output_dir": folder / "run"}.items()]
    if "GRPO" in script.read_text():
        Path("reward.py").write_text("def reward(answer, **columns):\n    return [float(len(a)) for a in answer]\n")
        flags += ["--reward=reward.py", "--num_generations=2", "--max_completion_length=4"]
    if folder.name.endswith("-stock"):
        script.write_text(script.read_text().replace("from tokenprep.trl", "from trl"))
    sys.argv = [str(script), MODEL, *flags]
    runpy.run_path(str(script))


def run_axolotl(folder: Path) -> None:
    from axolotl.cli.train import do_cli

    own = {
        "base_model": MODEL,
        "output_dir": str(folder / "run"),
        "max_steps": 2,
        "micro_batch_size": 2,
        "gradient_accumulation_steps": 1,
        "learning_rate": 1e-4,
        "optimizer": "adamw_torch",
        "bf16": False,
        "dataset_num_proc": 1,
        "dataloader_num_workers": 0,
    }
    config = folder / "config.yaml"
    config.write_text((folder / "axolotl.yaml").read_text() + yaml.safe_dump(own))
    sys.argv = sys.argv[:1]
    do_cli(str(config))


def run_llama_factory(folder: Path) -> None:
    from llamafactory.train.tuner import run_exp

    own = {"model_name_or_path": MODEL, "do_train": True, "finetuning_type": "full", "output_dir": str(folder / "run")}
    run_exp({**yaml.safe_load((folder / "llama-factory.yaml").read_text()), **COMMON, **own})


def main(trainer: str, tokenizer_folder: str, *folders: str) -> None:
    save_tiny_model(tokenizer_folder)
    watch()
    for folder in map(Path, folders):
        {"axolotl": run_axolotl, "llama-factory": run_llama_factory}.get(trainer, run_script)(folder)
        seen = {
            "splitSizes": split_sizes,
            "losses": losses,
            "batches": [{name: torch.as_tensor(value).tolist() for name, value in batch.items()} for batch in batches],
            "lossApart": loss_apart(batches[0]) if folder.name == "pack" else None,
        }
        (folder / "seen.json").write_text(json.dumps(seen))
        batches.clear()
        losses.clear()


if __name__ == "__main__":
    main(*sys.argv[1:])
