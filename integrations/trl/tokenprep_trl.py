"""TRL's DPO, KTO and GRPO trainers, taking the token ids that tokenprep wrote.

TRL's own classes always tokenize text, with their own choice of template, tools and special tokens. These take ids or
raise: they never fall back to text.
"""

from collections.abc import Mapping
from typing import cast

import trl
from datasets import Dataset

Ids = list[int]


class DPOTrainer(trl.DPOTrainer):
    """Reads `prompt_ids`, `chosen_ids` and `rejected_ids`."""

    def _prepare_dataset(self, dataset: Dataset, processing_class: object, args: trl.DPOConfig, name: str) -> Dataset:
        check_rows(dataset, args.max_length, "chosen_ids", "rejected_ids")
        return dataset


class KTOTrainer(trl.KTOTrainer):
    """Reads `prompt_ids`, `completion_ids` and `label`."""

    def _prepare_dataset(self, dataset: Dataset, processing_class: object, args: trl.KTOConfig, name: str) -> Dataset:
        check_rows(dataset, args.max_length, "completion_ids")
        # KTO reads its rows in order, since the KL term pairs each prompt with another answer of the same batch.
        if name == "train" and isinstance(dataset, Dataset):
            dataset = dataset.shuffle(seed=args.seed)
        if not self.calculate_KL:
            return dataset
        return dataset.map(mismatched_answers, batched=True, batch_size=args.per_device_train_batch_size)


class GRPOTrainer(trl.GRPOTrainer):
    """Generates from `prompt_ids`. Reward functions still get `prompt`, and all other columns."""

    def _generate_and_score_completions(self, inputs: list[dict[str, object]]) -> object:
        check_columns(inputs[0], "prompt_ids")
        if self.environment_factories is not None or self.rollout_func is not None:
            raise ValueError("An environment or a rollout function makes its own prompts. Use trl.GRPOTrainer.")
        self._prompt_ids = [list(cast(Ids, row["prompt_ids"])) for row in inputs]
        return super()._generate_and_score_completions(inputs)

    def _tokenize_prompts(self, prompts: list[object]) -> tuple[list[Ids], None, dict[str, object]]:
        return self._prompt_ids, None, {}


def mismatched_answers(batch: Mapping[str, list[Ids]]) -> dict[str, list[Ids]]:
    answers = batch["completion_ids"]
    return {"KL_completion_ids": [answers[at - 1] for at in range(len(answers))]}


def check_rows(dataset: Dataset, max_length: int | None, *answers: str) -> None:
    """TRL's collators would cut a long row without a word, and with it the stop token."""
    check_columns(next(iter(dataset)), "prompt_ids", *answers)
    if max_length is None:
        return
    for row in dataset:
        length = len(row["prompt_ids"]) + max(len(row[answer]) for answer in answers)
        if length > max_length:
            raise ValueError(f"A row has {length} tokens, but max_length is {max_length}. Set max_length=None.")


def check_columns(row: Mapping[str, object], *names: str) -> None:
    missing = [name for name in names if name not in row]
    if missing:
        raise ValueError(f"The rows lack {', '.join(missing)}. Make them with tokenprep, and keep these columns.")
