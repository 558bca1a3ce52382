"""Rows, prompts, replies and rollouts, one call at a time."""

from __future__ import annotations

import datetime
import itertools
import os
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

from ._child import Child
from ._inputs import PathLike
from ._json import check_options, to_line
from ._problems import Error, to_error, to_notice, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._jobs import EncoderOptions

Objects: TypeAlias = Sequence[Mapping[str, object]]
Variables: TypeAlias = Mapping[str, object]
Picture: TypeAlias = str | bytes
"""A file's path, or its bytes."""


@dataclass(frozen=True)
class Prompt:
    """The ids to generate from, the tokens at which generation must stop, and the pictures that the ids hold."""

    ids: list[int]
    stop_ids: list[int]
    images: list[Picture]


@dataclass(frozen=True)
class Reply:
    """A sampled turn, whose `message` has OpenAI's shape. With `invalid`, an unreadable call is in the content."""

    message: dict[str, Any]
    finish_reason: Literal["stop", "tool_calls", "length", "invalid"]


class Encoder:
    """A model's tokenizer and chat template. The keywords are those of `chat` that are about one row.

    Threads take turns at its one child process. A copy that is made by `fork` or by pickling starts its own.
    """

    # The type of the options is generated, so only a built package has it.
    def __init__(self, tokenizer: PathLike, **options: Unpack[EncoderOptions]) -> None:  # type: ignore[misc, unused-ignore]
        check_options({"tokenizer": tokenizer, **options})
        # Every copy must print the same time, and find the same files.
        now = options.get("now") or datetime.datetime.now().isoformat(timespec="seconds")
        self.__setstate__((to_line({"open": {**options, "tokenizer": tokenizer, "now": now}}), os.getcwd()))
        self._call({"method": "greet"})

    def encode(self, row: Mapping[str, object]) -> list[dict[str, Any]]:
        """The samples that `chat` writes for a row: none if it is dropped, and several if its turns are split."""
        return cast(list[dict[str, Any]], self._call({"method": "encode", "row": row}))

    def encode_prompt(
        self, messages: Objects, *, tools: Objects | None = None, variables: Variables | None = None
    ) -> Prompt:
        """What the model is served for its next turn. `variables` are the template's, such as `enable_thinking`."""
        request: dict[str, object] = {"method": "encodePrompt", "row": _to_row(messages, tools, variables)}
        result = cast(dict[str, list[Any]], self._call(request))
        return Prompt(result["ids"], result["stopIds"], result["images"])

    def parse_reply(
        self, messages: Objects, ids: Sequence[int], *, tools: Objects | None = None, variables: Variables | None = None
    ) -> Reply:
        """The turn that a model sampled as `ids`. The other arguments are what its prompt was made from."""
        return _to_reply(self._call({"method": "parseReply", "row": _to_row(messages, tools, variables), "ids": ids}))

    def start_rollout(
        self, messages: Objects, *, tools: Objects | None = None, variables: Variables | None = None
    ) -> Rollout:
        """Starts a conversation that a model is to go on with."""
        return Rollout(self, {"method": "startRollout", "row": _to_row(messages, tools, variables)})

    def decode(self, ids: Sequence[int], *, skip_special_tokens: bool = False, skip_unknown_ids: bool = False) -> str:
        """The text of some ids."""
        skips = {"skipSpecialTokens": skip_special_tokens, "skipUnknownIds": skip_unknown_ids}
        return cast(str, self._call({"method": "decode", "ids": ids, **skips}))

    def close(self) -> None:
        """Ends the child process. A later call starts another."""
        with self._lock:
            if self._child:
                self._child.close()

    def __enter__(self) -> Encoder:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[bytes, str]:
        return self._opening, self._folder

    def __setstate__(self, state: tuple[bytes, str]) -> None:
        self._opening, self._folder = state
        self._child: Child | None = None
        self._lock = threading.RLock()
        self._released: deque[int] = deque()
        _ENCODERS.add(self)

    def _call(self, request: Mapping[str, object]) -> object:
        line = _to_request(request)
        with self._lock:
            answer = _exchange(self._ready_child(), line)
        warn(map(to_notice, answer.get("notices", ())))
        return answer["result"]

    def _ready_child(self) -> Child:
        """The caller holds the lock."""
        if not self._child or not self._child.close.alive:
            child = Child(self._folder)
            try:
                _exchange(child, self._opening)
            except Error:
                child.close()
                raise
            self._child = child
        if self._released:
            numbers = [self._released.popleft() for _ in range(len(self._released))]
            _exchange(self._child, to_line({"method": "release", "released": numbers}))
        return self._child


class Rollout:
    """A conversation that a model is sampling, and the samples that train exactly what it sampled.

    It remembers its steps, and takes them again in a new child process: after a fork, pickling, or a child's death.
    """

    def __init__(self, encoder: Encoder, opening: Mapping[str, object]) -> None:
        self.__setstate__((encoder, [], []))
        self.stop_ids = cast(list[int], self._call(opening))

    def prompt_ids(self) -> list[int]:
        """The ids to generate the next reply from."""
        return cast("list[int]", self._call({"method": "promptIds"}))

    def prompt_images(self) -> list[Picture]:
        """The pictures whose tokens those ids hold, in order."""
        return cast("list[Picture]", self._call({"method": "promptImages"}))

    def add_reply(self, ids: Sequence[int], *, logprobs: Sequence[float] | None = None) -> Reply:
        """Takes the ids that were sampled after `prompt_ids()`, with their stop token. Any after it are ignored."""
        return _to_reply(self._call({"method": "addReply", "ids": ids, "logprobs": logprobs}))

    def add_messages(self, messages: Objects) -> None:
        """Adds tools' results, or what a user says next. None of it is trained."""
        self._call({"method": "addMessages", "messages": messages})

    def samples(self) -> list[dict[str, Any]]:
        """Dicts of `input_ids`, `labels` and `logprobs`: one, and another wherever the template rewrote the history."""
        samples = cast(list[dict[str, Any]], self._call({"method": "samples"}))
        return [{**sample, "logprobs": list(map(float, sample["logprobs"]))} for sample in samples]

    def __getstate__(self) -> tuple[Encoder, list[bytes], list[int]]:
        return self._encoder, list(self._steps), self.stop_ids

    def __setstate__(self, state: tuple[Encoder, list[bytes], list[int]]) -> None:
        self._encoder, self._steps, self.stop_ids = state
        self._number = next(_NUMBERS)
        self._child: Child | None = None
        self._prompt: list[int] = []
        weakref.finalize(self, self._encoder._released.append, self._number)

    def _branch(self, steps: int) -> Rollout:
        """A copy of the rollout as it was after so many steps."""
        branch = Rollout.__new__(Rollout)
        branch.__setstate__((self._encoder, self._steps[:steps], self.stop_ids))
        return branch

    def _call(self, request: Mapping[str, object]) -> object:
        step = _to_request(request)
        with self._encoder._lock:
            child = self._encoder._ready_child()
            # Until the step is both taken and remembered, an interruption must lead to a fresh start.
            known, self._child = self._child, None
            if child is not known:
                for earlier in self._steps:
                    self._take(child, earlier)
            try:
                answer = self._take(child, step)
            except Error:
                self._child = child
                raise
            self._steps.append(step)
            self._child = child
        if "notices" in answer:
            warn(map(to_notice, answer["notices"]))
        return answer["result"]

    def _take(self, child: Child, step: bytes) -> dict[str, Any]:
        answer = _exchange(child, b'{"rollout":%d,%b' % (self._number, step[1:]))
        if step == _PROMPT_STEP:
            # Only the ids that the last prompt lacked are sent.
            added = answer["result"]["added"]
            self._prompt[answer["result"]["kept"] :] = map(_IDS.setdefault, added, added)
            answer["result"] = self._prompt.copy()
        return answer


def _to_request(fields: Mapping[str, object]) -> bytes:
    return to_line({name: value for name, value in fields.items() if value is not None})


def _exchange(child: Child, line: bytes) -> dict[str, Any]:
    try:
        child.send(line)
        answer = child.receive()
    except BaseException:
        # After an interruption, the next call would read this one's answer.
        child.close()
        raise
    if "error" in answer:
        raise to_error(answer["error"])
    return answer


def _to_row(messages: Objects, tools: Objects | None, variables: Variables | None) -> dict[str, object]:
    row = {"messages": messages, "tools": tools, "chat_template_kwargs": variables}
    return {name: value for name, value in row.items() if value is not None}


def _to_reply(result: object) -> Reply:
    fields = cast("dict[str, Any]", result)
    return Reply(fields["message"], fields["finishReason"])


def _renew_locks() -> None:
    """The thread that held a lock does not exist in a fork."""
    for encoder in list(_ENCODERS):
        encoder._lock = threading.RLock()


_PROMPT_STEP = to_line({"method": "promptIds"})
# Prompts share one object for each id, which takes a fifth of the memory.
_IDS: dict[int, int] = {}
_NUMBERS = itertools.count()
_ENCODERS: weakref.WeakSet[Encoder] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
