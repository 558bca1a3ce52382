import asyncio
import json
import os
import pickle
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import datasets
import numpy
import tokenprep
from test_jobs import MODEL, ROWS

ASKED = [{"role": "user", "content": "When is high tide?"}]
PARAMETERS = {"type": "object", "properties": {"depth": {"type": "number"}}}
TOOLS = [{"type": "function", "function": {"name": "tide", "description": "The tide.", "parameters": PARAMETERS}}]
CALL = {"role": "assistant", "tool_calls": [{"name": "tide", "arguments": {"depth": 2.0}}]}
RESULT = {"role": "tool", "content": "06:10"}
ANSWER = {"role": "assistant", "content": "At ten past six."}


def trained(sample):
    return [label for label in sample["labels"] if label != -100]


class Encoder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.encoder = tokenprep.Encoder(MODEL)
        cls.addClassCleanup(cls.encoder.close)
        cls.expected = tokenprep.chat(ROWS, tokenizer=MODEL).table.drop_columns("row").to_pylist()
        cls.call_ids, cls.answer_ids = (
            trained(cls.encoder.encode({"messages": [*ASKED, turn], "tools": TOOLS})[0]) for turn in (CALL, ANSWER)
        )

    def half_a_rollout(self):
        rollout = self.encoder.start_rollout(ASKED, tools=TOOLS)
        reply = rollout.add_reply(numpy.array(self.call_ids), logprobs=[-1.0] * len(self.call_ids))
        rollout.add_messages([{**RESULT, "tool_call_id": reply.message["tool_calls"][0]["id"]}])
        return rollout, reply

    def test_a_rollout_trains_what_was_sampled(self):
        rollout, reply = self.half_a_rollout()
        self.assertEqual(reply.finish_reason, "tool_calls")
        self.assertEqual(repr(json.loads(reply.message["tool_calls"][0]["function"]["arguments"])), "{'depth': 2.0}")
        prompt = rollout.prompt_ids()
        self.assertEqual(prompt, self.encoder.encode_prompt([*ASKED, reply.message, RESULT], tools=TOOLS).ids)
        self.assertEqual(rollout.prompt_ids(), prompt)
        self.assertEqual(rollout.add_reply(self.answer_ids, logprobs=[-0.5] * len(self.answer_ids)).message, ANSWER)
        [sample] = rollout.samples()
        self.assertEqual(sample["input_ids"], prompt + self.answer_ids)
        self.assertEqual(trained(sample), self.call_ids + self.answer_ids)
        self.assertEqual(sum(sample["logprobs"]), -len(self.call_ids) - len(self.answer_ids) / 2)

    def test_added_messages_may_have_openais_shape(self):
        rollout, reply = self.half_a_rollout()
        added = [reply.message, RESULT, {"role": "user", "content": [{"type": "text", "text": "And low?"}]}]
        rollout.add_messages(added)
        whole = self.encoder.encode_prompt([*ASKED, reply.message, RESULT, *added], tools=TOOLS)
        self.assertEqual(self.encoder.decode(rollout.prompt_ids()), self.encoder.decode(whole.ids))

    def test_a_result_may_be_a_dict_or_spell_a_pictures_marker(self):
        rollout, _ = self.half_a_rollout()
        for content, text in (({"depth": 2.0}, '{"depth": 2.0}'), ("<image>", "<image>")):
            rollout.add_messages([{"role": "tool", "content": content}])
            self.assertIn(f"tool\n{text}<|im_end|>", self.encoder.decode(rollout.prompt_ids()))

    def test_results_take_the_order_of_their_calls(self):
        calling = {**CALL, "tool_calls": CALL["tool_calls"] * 3}
        rollout = self.encoder.start_rollout(ASKED, tools=TOOLS)
        reply = rollout.add_reply(trained(self.encoder.encode({"messages": [*ASKED, calling], "tools": TOOLS})[0]))
        ids = [call["id"] for call in reply.message["tool_calls"]]
        results = [{"role": "tool", "tool_call_id": one, "content": f"For {one}"} for one in ids]
        self.assertRaisesRegex(tokenprep.Error, "place of another call", rollout.add_messages, results[2:])
        rollout.add_messages(results[:1])
        rollout.add_messages(results[:0:-1])
        whole = self.encoder.encode_prompt([*ASKED, reply.message, *results], tools=TOOLS)
        self.assertEqual(rollout.prompt_ids(), whole.ids)

    def test_an_interrupted_step_is_not_taken(self):
        rollout, _ = self.half_a_rollout()
        prompt = rollout.prompt_ids()
        with mock.patch.object(self.encoder._child, "receive", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, rollout.add_reply, self.answer_ids)
        self.assertEqual(rollout.prompt_ids(), prompt)

    def test_a_reply_may_be_cut_or_empty(self):
        self.assertEqual(self.encoder.parse_reply(ASKED, self.answer_ids[:2]).finish_reason, "length")
        self.assertEqual(self.encoder.parse_reply(ASKED, self.answer_ids[-1:]).message["content"], "")

    def test_a_row_that_chat_drops_gives_no_sample(self):
        with self.assertWarnsRegex(tokenprep.NoticeWarning, "a row gives no sample"):
            self.assertEqual(self.encoder.encode({"messages": [*ASKED, {**ANSWER, "finish_reason": "length"}]}), [])

    def test_an_error_leaves_it_usable(self):
        rollout, _ = self.half_a_rollout()
        prompt = rollout.prompt_ids()
        with self.assertRaisesRegex(tokenprep.OptionError, "logprobs"):
            rollout.add_reply(self.answer_ids, logprobs=[0.0])
        self.assertEqual(rollout.prompt_ids(), prompt)
        self.assertRaisesRegex(tokenprep.Error, "a row is a dict", self.encoder.encode, None)
        with self.assertRaisesRegex(tokenprep.OptionError, "Did you mean max_length"):
            tokenprep.Encoder(MODEL, max_len=5)

    def test_threads_and_tasks_get_their_own_answers(self):
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual([one for [one] in pool.map(self.encoder.encode, ROWS * 50)], self.expected * 50)

        async def encode_all():
            return await asyncio.gather(*(asyncio.to_thread(self.encoder.encode, row) for row in ROWS))

        self.assertEqual([one for [one] in asyncio.run(encode_all())], self.expected)

    def test_it_maps_a_dataset_in_several_processes(self):
        encoder = self.encoder
        dataset = datasets.Dataset.from_list(ROWS)
        mapped = dataset.map(lambda row: encoder.encode(row)[0], num_proc=2, remove_columns="messages")
        self.assertEqual(mapped.to_list(), self.expected)

    def test_a_rollout_goes_on_in_a_fork_and_in_a_pickle(self):
        rollout, _ = self.half_a_rollout()
        prompt = rollout.prompt_ids()
        if (pid := os.fork()) == 0:
            try:
                rollout.add_reply(self.answer_ids)
                os._exit(int(rollout.samples()[0]["input_ids"] != prompt + self.answer_ids))
            finally:
                os._exit(2)
        self.assertEqual(os.waitpid(pid, 0)[1], 0)
        self.assertEqual(pickle.loads(pickle.dumps(rollout)).prompt_ids(), prompt)
        self.assertEqual(rollout.prompt_ids(), prompt)

    def test_a_dead_child_is_one_error(self):
        rollout, _ = self.half_a_rollout()
        prompt = rollout.prompt_ids()
        os.kill(self.encoder._child.pid, signal.SIGKILL)
        self.assertRaises(tokenprep.ProcessError, rollout.prompt_ids)
        self.assertEqual(rollout.prompt_ids(), prompt)
