"""A renderer for PrimeIntellect's `renderers`, for any model that has a chat template."""

from __future__ import annotations

import json
import warnings
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from pydantic import ConfigDict
from renderers import base
from renderers.configs import BaseRendererConfig

from ._encoder import Encoder, Objects, Rollout
from ._json import to_line
from ._problems import NoticeWarning, OptionError

UNKNOWN_PROMPT = (
    "a prompt is rendered anew, and not bridged, since this renderer did not make it with these tools, "
    "or has forgotten it. Keep a rollout on one renderer, or raise remembered_tokens"
)
# However short its prompt is, a rollout takes about as much memory as so many tokens do.
LEAST_TOKENS = 256


class RendererConfig(BaseRendererConfig):  # type: ignore[misc, unused-ignore]
    """Any other field is a variable of the template, such as `enable_thinking`."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: Literal["tokenprep"] = "tokenprep"
    remembered_tokens: int = 2**24
    """How many tokens of the latest rollouts are kept to bridge from."""

    _internal_fields = frozenset({"remembered_tokens"})
    _allow_opaque_template_kwargs = True


@dataclass(eq=False)
class Remembered:
    """A rollout, and by the key of each of its prompts, how many steps it had then taken."""

    rollout: Rollout
    steps: dict[int, int] = field(default_factory=dict)
    tokens: int = 0


class Renderer:
    """It has the protocol `renderers.Renderer`, for text.

    The protocol bridges from ids alone, but what a template prints next depends on the messages. So each prompt that is
    made here belongs to a rollout, which is found again by its ids.
    """

    config_class = RendererConfig
    # The protocol asks for False wherever a template is not known to be stable for all messages.
    is_prefix_stable = False

    def __init__(self, tokenizer: base.Tokenizer, config: RendererConfig | None = None) -> None:
        config = config or RendererConfig()
        if config.thinking_retention is not None:
            remedy = "Leave it out, and set the template's own variable if it has one."
            raise OptionError(f"The template alone says what a history keeps. {remedy}", "invalid-option")
        # A trainer may have given its tokenizer another template, or more tokens, than the files have.
        template = getattr(tokenizer, "chat_template", None)
        encoder = Encoder(
            tokenizer.name_or_path, template=template if isinstance(template, str) else None, var=config.model_extra
        )
        added: dict[str, int] = getattr(tokenizer, "get_added_vocab", dict)()
        if added and encoder._call({"method": "renderer.tokens", "ids": [*added.values()]}) != [*added]:
            remedy = "Save it with save_pretrained, and load it from that folder."
            raise OptionError(f"The tokenizer has tokens that its files lack. {remedy}", "invalid-option")
        self.__setstate__((encoder, config, cast(list[int], encoder._call({"method": "renderer.stopIds"}))))

    def render(
        self, messages: Objects, *, tools: Objects | None = None, add_generation_prompt: bool = False
    ) -> base.RenderedTokens:
        """A prompt, or else the whole conversation as one sample."""
        if not add_generation_prompt:
            request = {"method": "renderer.render", "messages": messages, "tools": tools}
            whole = cast(dict[str, list[Any]], self._encoder._call(request))
            return _attribute(messages, whole["ids"], whole["messageIndices"], whole["sampled"])
        rollout = Rollout(self._encoder, {"method": "renderer.start", "messages": messages, "tools": tools})
        ids = rollout.prompt_ids()
        indices = _message_indices(rollout, 0, range(len(messages)))
        self._remember(Remembered(rollout), ids, tools)
        # An empty mask says that it is not known, as it is not of the answers in a prompt.
        has_answer = any(message["role"] == "assistant" for message in messages)
        return _attribute(messages, ids, indices, [] if has_answer else [False] * len(ids))

    def render_ids(
        self, messages: Objects, *, tools: Objects | None = None, add_generation_prompt: bool = False
    ) -> list[int]:
        """The ids of `render`."""
        ids: list[int] = self.render(messages, tools=tools, add_generation_prompt=add_generation_prompt).token_ids
        return ids

    def parse_response(
        self, token_ids: Sequence[int], *, tools: Objects | None = None, prompt_ids: Sequence[int] | None = None
    ) -> base.ParsedResponse:
        """The turn that was sampled. The text of a call that cannot be read stays in the content."""
        prompt = prompt_ids if prompt_ids is not None and len(prompt_ids) else None
        request = {"method": "renderer.parse", "ids": token_ids, "tools": tools, "promptIds": prompt}
        reply = cast(dict[str, Any], self._encoder._call(request))
        calls = [
            base.ParsedToolCall(
                raw=json.dumps({"name": call["name"], "arguments": call["arguments"]}, ensure_ascii=False), **call
            )
            for call in reply["calls"]
        ]
        if reply["hasBadCall"]:
            calls.append(base.ParsedToolCall(raw=reply["content"], status=base.ToolCallParseStatus.MALFORMED_STRUCTURE))
        return base.ParsedResponse(reply["content"], reply.get("reasoning"), calls, not reply["endsInThought"])

    def get_stop_token_ids(self) -> list[int]:
        """The tokens at which generation must stop."""
        return list(self._stop_ids)

    def bridge_to_next_turn(
        self,
        previous_prompt_ids: Sequence[int],
        previous_completion_ids: Sequence[int],
        new_messages: Objects,
        *,
        tools: Objects | None = None,
    ) -> base.RenderedTokens | None:
        """The next prompt, which starts with the given ids; or None where the template rewrites them."""
        if not new_messages or base.reject_assistant_in_extension(new_messages):
            return None
        so_far = list(previous_prompt_ids)
        with self._encoder._lock:
            remembered = self._recall(so_far, tools)
            if not remembered:
                warnings.warn(UNKNOWN_PROMPT, NoticeWarning, stacklevel=2)
                return None
            rollout = remembered.rollout
            rollout.add_reply(previous_completion_ids)
            places = cast(list[int], rollout._call({"method": "renderer.extend", "messages": new_messages}))
            so_far.extend(previous_completion_ids)
            ids = rollout.prompt_ids()
            if ids[: len(so_far)] != so_far:
                return None
            indices = _message_indices(rollout, len(so_far), places)
            self._remember(remembered, ids, tools)
        return _attribute(new_messages, ids, indices, [False] * len(ids))

    def __getstate__(self) -> tuple[Encoder, RendererConfig, list[int]]:
        return self._encoder, self.config, self._stop_ids

    def __setstate__(self, state: tuple[Encoder, RendererConfig, list[int]]) -> None:
        self._encoder, self.config, self._stop_ids = state
        self._by_prompt: dict[int, Remembered] = {}
        self._by_age: OrderedDict[Remembered, None] = OrderedDict()
        self._tokens = 0

    def _recall(self, prompt: list[int], tools: Objects | None) -> Remembered | None:
        """A rollout that waits for the reply to this prompt."""
        key = _key(prompt, tools)
        found = self._by_prompt.get(key)
        if not found:
            return None
        # A prompt may get several replies, as each member of a group does.
        if found.steps[key] < len(found.rollout._steps):
            self._by_age.move_to_end(found)
            found = Remembered(found.rollout._branch(found.steps[key]))
        return found if found.rollout.prompt_ids() == prompt else None

    def _remember(self, remembered: Remembered, prompt: list[int], tools: Objects | None) -> None:
        key = _key(prompt, tools)
        with self._encoder._lock:
            remembered.steps[key] = len(remembered.rollout._steps)
            self._by_prompt[key] = remembered
            self._by_age[remembered] = None
            self._by_age.move_to_end(remembered)
            tokens = max(len(prompt), LEAST_TOKENS)
            self._tokens += tokens - remembered.tokens
            remembered.tokens = tokens
            while self._tokens > self.config.remembered_tokens and len(self._by_age) > 1:
                oldest, _ = self._by_age.popitem(last=False)
                self._tokens -= oldest.tokens
                for old_key in oldest.steps:
                    if self._by_prompt.get(old_key) is oldest:
                        del self._by_prompt[old_key]


def _key(prompt: list[int], tools: Objects | None) -> int:
    return hash((to_line(tools or None), *prompt))


def _message_indices(rollout: Rollout, start: int, places: Sequence[int]) -> list[int]:
    request = {"method": "renderer.messageIndices", "start": start, "places": places}
    return cast(list[int], rollout._call(request))


def _attribute(messages: Objects, ids: list[int], indices: list[int], sampled: list[bool]) -> base.RenderedTokens:
    """`indices` are those of the last tokens. The tokens before them came from none of these messages."""
    earlier = len(ids) - len(indices)
    is_answer = [bool(sampled) and message["role"] == "assistant" for message in messages]
    is_content = [index >= 0 and (not is_answer[index] or sampled[at]) for at, index in enumerate(indices, earlier)]
    return base.RenderedTokens(
        token_ids=ids,
        message_indices=[-1] * earlier + indices,
        sampled_mask=sampled,
        is_content=[False] * earlier + is_content,
        message_roles=[message["role"] for message in messages],
        message_tool_names=base.extract_message_tool_names(messages),
    )
