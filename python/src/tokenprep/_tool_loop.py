"""A `rollout_func` for TRL's GRPO."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._encoder import Encoder, Objects, Rollout
from ._problems import NoticeWarning

if TYPE_CHECKING:
    import trl

UNTRAINED = -100
REWRITTEN = "some episodes end at a call, since the template rewrites their history and TRL trains one sequence of each"


@dataclass
class Episode:
    rollout: Rollout
    prompt: list[int]
    start: int
    turns: list[dict[str, Any]] = field(default_factory=list)
    finish_reason: str = "length"


class ToolLoop:
    """Samples with the trainer's own sampler, runs each call, and goes on until the model answers.

    Exactly the sampled ids are trained. Reward functions also get `turns` and `finish_reason`.

    Args:
        encoder: the model's tokenizer and template.
        tools: functions with type hints and docstrings, from which transformers makes their schemas.
        max_turns: the most replies in an episode.
    """

    def __init__(self, encoder: Encoder, tools: Sequence[Callable[..., object]], max_turns: int = 8) -> None:
        from transformers.utils import get_json_schema

        if max_turns < 1:
            raise ValueError(f"max_turns is {max_turns}. Give at least 1.")
        self.encoder = encoder
        self.schemas = [get_json_schema(tool) for tool in tools]
        self.tools = {tool.__name__: tool for tool in tools}
        self.max_turns = max_turns

    def __call__(self, prompts: Sequence[Objects], trainer: trl.GRPOTrainer) -> dict[str, object]:
        if trainer.tools:
            raise ValueError("Give the tools only to ToolLoop: the trainer would run them again.")
        if trainer.accelerator.num_processes > 1:
            raise ValueError("ToolLoop runs in one process: several would wait for each other's turns.")
        episodes = going = [self._start(messages, trainer.chat_template_kwargs or None) for messages in prompts]
        for turn in range(1, self.max_turns + 1):
            sampled, logprobs, _ = trainer._generate_single_turn([episode.prompt for episode in going], None, 1)
            going = [
                episode
                for episode, ids, scores in zip(going, sampled, logprobs or [None] * len(going), strict=True)
                if self._step(episode, ids, scores, trainer.max_completion_length, turn == self.max_turns)
            ]
            if not going:
                break
        samples = [episode.rollout.samples()[0] for episode in episodes]

        def completions(column: str) -> list[list[float]]:
            return [sample[column][episode.start :] for sample, episode in zip(samples, episodes, strict=True)]

        return {
            "prompt_ids": [episode.prompt[: episode.start] for episode in episodes],
            "completion_ids": completions("input_ids"),
            "env_mask": [[int(label != UNTRAINED) for label in labels] for labels in completions("labels")],
            "logprobs": completions("logprobs") if logprobs else None,
            "turns": [episode.turns for episode in episodes],
            "finish_reason": [episode.finish_reason for episode in episodes],
        }

    def _start(self, messages: Objects, variables: Mapping[str, object] | None) -> Episode:
        rollout = self.encoder.start_rollout(messages, tools=self.schemas, variables=variables)
        prompt = rollout.prompt_ids()
        return Episode(rollout, prompt, len(prompt))

    def _step(
        self, episode: Episode, ids: list[int], logprobs: list[float] | None, limit: int | None, is_last: bool
    ) -> bool:
        """Takes a reply, and says whether the episode goes on."""
        rollout = episode.rollout
        room = None if limit is None else episode.start + limit - len(episode.prompt)
        reply = rollout.add_reply(ids[:room], logprobs=logprobs and logprobs[:room])
        episode.turns.append(reply.message)
        episode.finish_reason = reply.finish_reason
        if reply.finish_reason != "tool_calls" or is_last:
            return False
        results = [self._run(call) for call in reply.message["tool_calls"]]
        rollout.add_messages(results)
        so_far, prompt = rollout.samples()[0]["input_ids"], rollout.prompt_ids()
        if prompt[: len(so_far)] != so_far:
            warnings.warn(REWRITTEN, NoticeWarning, stacklevel=1)
            episode.finish_reason = "rewritten"
        elif limit is not None and len(prompt) >= episode.start + limit:
            episode.finish_reason = "length"
        else:
            episode.turns += results
            episode.prompt = prompt
        return episode.finish_reason == "tool_calls"

    def _run(self, call: dict[str, Any]) -> dict[str, Any]:
        """A model that is learning makes wrong calls, so a failure is a result that it can read."""
        name = call["function"]["name"]
        try:
            if name not in self.tools:
                raise LookupError(f"there is no tool named {name}")
            result = self.tools[name](**json.loads(call["function"]["arguments"]))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        content = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        return {"role": "tool", "name": name, "content": content}
