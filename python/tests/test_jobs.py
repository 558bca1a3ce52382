import json
import os
import pickle
import signal
import subprocess
import sys
import time
import unittest
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import datasets
import pandas
import pyarrow
import tokenprep

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = EXAMPLES / "tokenizer"


def exchange(question, answer):
    return {"messages": [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]}


ROWS = [exchange(f"Count to {n}, s'il vous plaît.", " ".join(map(str, range(n)))) for n in range(1, 5)]


class Jobs(unittest.TestCase):
    def setUp(self):
        scratch = TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def test_every_kind_of_input_gives_the_rows_of_the_command(self):
        path = self.folder / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
        printed = subprocess.check_output([sys.executable, "-m", "tokenprep", "chat", path, "--tokenizer", MODEL])
        expected = list(map(json.loads, printed.splitlines()))
        self.assertEqual(len(expected), 4)
        reordered = datasets.Dataset.from_list([*ROWS[::-1], exchange("Not", "chosen")]).select([3, 2, 1, 0])
        table = pyarrow.Table.from_pylist(ROWS)
        for inputs in (path, iter(ROWS), table, reordered, pandas.DataFrame(ROWS), table.to_pandas()):
            with self.subTest(type(inputs).__name__):
                self.assertEqual(tokenprep.chat(inputs, tokenizer=MODEL).dataset.to_list(), expected)

    def test_a_whole_float_stays_a_float(self):
        call = {"role": "assistant", "tool_calls": [{"name": "pay", "arguments": {"sum": 100.0, "times": 2}}]}
        row = {"messages": [{"role": "user", "content": "Pay"}, call]}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            text = tokenprep.render([row], tokenizer=MODEL).table["text"][0].as_py()
        self.assertIn('{"sum": 100.0, "times": 2}', text)

    def test_a_data_frames_whole_number_stays_one(self):
        calls = [{"name": "pay", "arguments": {"sum": value}} for value in (1, 1.5)]
        asked = {"role": "user", "content": "Pay"}
        frame = pandas.DataFrame([{"messages": [asked, {"role": "assistant", "tool_calls": [one]}]} for one in calls])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.assertIn('{"sum": 1}', tokenprep.render(frame, tokenizer=MODEL).table["text"][0].as_py())

    def test_a_tilde_is_the_home_folder(self):
        with mock.patch.dict(os.environ, HOME=str(self.folder)):
            tokenprep.chat(ROWS, tokenizer=MODEL, output="~/rows.jsonl")
            self.assertEqual(tokenprep.decode(["~/rows.jsonl"], tokenizer=MODEL).rows.read, 4)
        self.assertTrue((self.folder / "rows.jsonl").exists())

    def test_workers_write_a_file(self):
        output = self.folder / "train.parquet"
        report = tokenprep.chat(ROWS * 1500, tokenizer=MODEL, workers=2, output=output)
        self.assertEqual(report.rows, tokenprep.Rows(read=6000, written=6000))
        self.assertEqual(output.read_bytes()[:4], b"PAR1")
        self.assertFalse(hasattr(report, "table"))

    def test_a_bad_row_is_an_error_or_a_warning(self):
        rows = [ROWS[0], {"messages": [{"role": "oracle", "content": "x"}]}]
        with self.assertRaises(tokenprep.Error) as caught:
            tokenprep.chat(rows, tokenizer=MODEL)
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.code, error.place), ("unknown-role", tokenprep.Place(row=1)))
        self.assertRegex(str(error), r'^row 1: .*role=\{"oracle"')
        with self.assertWarnsRegex(tokenprep.NoticeWarning, r"^rejected: .*\(1 row, at row 1\)") as warned:
            self.assertEqual(tokenprep.chat(rows, tokenizer=MODEL, on_error="skip").rows.rejected, 1)
        self.assertEqual(warned.filename, __file__)

    def test_wrong_keywords_are_named_as_python_has_them(self):
        with self.assertRaisesRegex(tokenprep.OptionError, "^max_length is 0") as caught:
            tokenprep.chat(ROWS, tokenizer=MODEL, max_length=0)
        self.assertEqual(caught.exception.option, "max_length")
        with self.assertRaisesRegex(tokenprep.OptionError, "^tokenizer: .* Give its name"):
            tokenprep.chat(ROWS, tokenizer=object())
        with self.assertRaisesRegex(tokenprep.OptionError, "for the command"):
            tokenprep.chat("-", tokenizer=MODEL)
        with self.assertRaisesRegex(tokenprep.OptionError, "one split"):
            tokenprep.chat(datasets.DatasetDict(train=datasets.Dataset.from_list(ROWS)), tokenizer=MODEL)

    def test_a_recipe_may_be_a_dict_of_keywords(self):
        path = self.folder / "rows.jsonl"
        path.write_text("".join(json.dumps({"my_turns": row["messages"]}) + "\n" for row in ROWS))
        recipe = {"tokenizer": MODEL, "datasets": [path], "column": {"my_turns": "messages"}, "max_length": 512}
        self.assertEqual(tokenprep.prepare({**recipe, "output": self.folder / "data"}).rows.written, 4)

    def test_show_and_audit_display_themselves(self):
        shown = tokenprep.show(ROWS, tokenizer=MODEL, rows=[1])
        self.assertIn("⟦0 1", repr(shown))
        self.assertRegex(shown._repr_html_(), "(?s)^<div.*class=.tokens")
        audited = tokenprep.audit(EXAMPLES / "faulty-labels.jsonl", tokenizer=MODEL)
        self.assertTrue(audited.failed and audited.details["audit"]["findings"])
        self.assertRegex(audited._repr_html_(), "^<div[^>]*><iframe")

    @unittest.skipUnless(sys.platform == "linux", "it looks for the child in /proc")
    def test_ctrl_c_leaves_no_process_and_no_file(self):
        source, outputs = self.folder / "long.jsonl", self.folder / "out"
        source.write_text((json.dumps(ROWS[0]) + "\n") * 300_000)
        outputs.mkdir()
        self.interrupt(source, outputs)
        os.mkfifo(pipe := self.folder / "silent.jsonl")
        self.interrupt(pipe, outputs)

    def interrupt(self, source, outputs):
        # The child must end by itself, and not because Python has stopped waiting for it.
        program = """import sys, tokenprep
tokenprep._child.SECONDS_TO_CLEAN_UP = 90
tokenprep.chat(sys.argv[1], tokenizer=sys.argv[2], output="rows.jsonl")"""
        with subprocess.Popen(
            [sys.executable, "-c", program, source, MODEL],
            cwd=outputs,
            env={**os.environ, "TMPDIR": str(outputs)},
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while process.poll() is None and not any("rows.jsonl" in path.name for path in outputs.iterdir()):
                time.sleep(0.01)
            child = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
            process.send_signal(signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", process.communicate(timeout=60)[1])
        self.assertFalse(Path(f"/proc/{child}").exists())
        self.assertEqual(list(outputs.iterdir()), [])

    def test_importing_starts_no_process_and_loads_no_large_library(self):
        program = """import sys
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork", "os.posix_spawn") and print(event))
import tokenprep
print(*{"pyarrow", "datasets", "torch", "transformers", "tqdm"} & set(sys.modules))"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program]).strip(), b"")
