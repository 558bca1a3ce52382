"""TRL's DPO, KTO and GRPO trainers, taking the token ids that tokenprep wrote.

TRL's own classes always tokenize text, with their own choice of template, tools and special tokens. These take ids or
raise: they never fall back to text.
"""

from collections.abc import Callable, Mapping
from typing import cast

import torch
import trl
from datasets import Dataset

from ._tool_loop import ToolLoop as ToolLoop

Ids = list[int]
Batch = dict[str, torch.Tensor]
MASKS = ("chosen_mask", "rejected_mask")


class MaskingCollator:
    """Wraps TRL's collator of pairs, which would train a tool's result inside an answer."""

    def __init__(self, collate: Callable[[list[dict[str, Ids]]], Batch]) -> None:
        self.collate = collate

    def __call__(self, rows: list[dict[str, Ids]]) -> Batch:
        batch = self.collate(rows)
        # A batch holds every chosen side, and then every rejected one.
        sides = [(row, name) for name in MASKS for row in rows]
        for trained, (row, name) in zip(batch["completion_mask"], sides, strict=True):
            if row.get(name) is not None:
                trained[trained.bool()] = torch.tensor(row[name], dtype=trained.dtype)
        return batch


class DPOTrainer(trl.DPOTrainer):
    """Reads `prompt_ids`, `chosen_ids` and `rejected_ids`, and the sides' masks if the rows have them."""

    # TRL makes its collator, and may use it for the reference model, before its constructor returns.
    @property
    def data_collator(self) -> MaskingCollator:
        return self._masking_collator

    @data_collator.setter
    def data_collator(self, collate: Callable[[list[dict[str, Ids]]], Batch]) -> None:
        self._masking_collator = collate if isinstance(collate, MaskingCollator) else MaskingCollator(collate)

    def _set_signature_columns_if_needed(self) -> None:
        super()._set_signature_columns_if_needed()
        self._signature_columns: list[str] = list(dict.fromkeys([*self._signature_columns, *MASKS]))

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

    def _tokenize_prompts(self, prompts: list[object]) -> tuple[list[Ids], None]:
        return self._prompt_ids, None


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
