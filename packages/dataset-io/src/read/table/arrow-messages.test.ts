import { tableFromArrays, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { expect, test } from "vitest";
import { wholeStreams } from "./arrow-messages.js";

test("a dictionary that is replaced is not decoded again", async () => {
  const rows = Array.from({ length: 50 }, (_, at) => ({ town: `town ${at}`, tide: `tide ${at}` }));
  const streams = rows.map(({ town, tide }) =>
    Buffer.from(tableToIPC(tableFromArrays({ town: [town], tide: [tide] }), { format: "stream" })),
  );
  const schemaEnd = 8 + streams[0].readUint32LE(4);
  const bodies = streams.map((stream) => stream.subarray(schemaEnd, -8));
  const head = Buffer.concat([streams[0].subarray(0, schemaEnd), ...bodies, streams[0].subarray(-8)]);
  async function* chunks() {
    yield head;
  }
  const read = [];
  for await (const messages of wholeStreams({ head, chunks: chunks() }, { name: "rows.arrow" })) {
    // The schema, two dictionaries and a batch.
    expect(messages).toHaveLength(4);
    read.push(...tableFromIPC(messages).toArray());
  }
  expect(read).toEqual(rows);
});
