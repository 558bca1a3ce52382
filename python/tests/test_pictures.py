import io
import os
import unittest

import datasets
import tokenprep
from PIL import Image

# wheel.integration.test.ts makes this model.
MODEL = os.environ["PICTURE_MODEL"]
PICTURE = Image.new("CMYK", (84, 56))
ANSWER = {"role": "assistant", "content": "White."}


def saved(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG")
    return file.getvalue()


def asking(picture):
    return {"role": "user", "content": [{"type": "image", "image": picture}, {"type": "text", "text": "Colour?"}]}


class Pictures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.encoder = tokenprep.Encoder(MODEL)
        cls.addClassCleanup(cls.encoder.close)

    def test_a_picture_may_be_pillows_or_bytes(self):
        messages = [{"role": "user", "content": "<image>Colour?"}, ANSWER]
        dataset = datasets.Dataset.from_list([{"messages": messages, "images": [PICTURE.convert("RGB")]}])
        [expected] = tokenprep.chat(dataset, tokenizer=MODEL).table["input_ids"].to_pylist()
        forms = (PICTURE, saved(PICTURE), {"bytes": saved(PICTURE), "path": None})
        rows = [dataset[0], {"messages": [asking(PICTURE), ANSWER]}]
        rows += [{"messages": messages, "images": [form]} for form in forms]
        self.assertEqual(tokenprep.chat(rows, tokenizer=MODEL).table["input_ids"].to_pylist(), [expected] * 5)
        self.assertEqual([self.encoder.encode(row)[0]["input_ids"] for row in rows], [expected] * 5)

    def test_a_rollout_gives_back_the_pictures_of_its_tokens(self):
        first, second = saved(PICTURE), saved(Image.new("L", (56, 56)))
        rollout = self.encoder.start_rollout([asking(first)])
        reply = rollout.add_reply(rollout.stop_ids[:1])
        rollout.add_messages([asking(second)])
        prompt = self.encoder.encode_prompt([asking(first), reply.message, asking(second)])
        self.assertEqual((rollout.prompt_ids(), rollout.prompt_images()), (prompt.ids, [first, second]))
        self.assertEqual((prompt.images, rollout.samples()[0]["images"]), ([first, second], [first]))

    def test_a_picture_never_becomes_text(self):
        for content in (PICTURE, b"bytes", {"image": PICTURE}):
            with self.assertRaisesRegex(tokenprep.Error, "A picture goes in"):
                self.encoder.encode_prompt([{"role": "tool", "content": content}])
