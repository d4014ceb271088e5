// peer.js [URL]: calls the server at URL or, without one, serves and prints its port.
"use strict";

const assert = require("node:assert/strict");
const { isDeepStrictEqual } = require("node:util");
const jayson = require("jayson/promise");

const sample = {
  texts: ["", "  padded  ", "Zoë 日本語", "<a href=\"x\">&'</a>]]>", "one\ntwo\tthree", "😀"],
  ints: [-(2 ** 31), 2 ** 31 - 1],
  long: Number.MIN_SAFE_INTEGER,
  doubles: [1.5, 3, 1e300, 1e-7, 0.1 + 0.2],
  flag: true,
  absent: null,
  holes: [null, 0],
  lists: [[], [1], [1, 2, 3]],
  when: "2024-02-29T12:34:56Z",
  bytes: [...Array(256).keys()],
};

function serve() {
  const fail = (code, message) => Promise.reject({ code, message });
  const server = new jayson.Server({
    swap: async (args) => (isDeepStrictEqual(args, { sample }) ? sample : fail(1, "another sample")),
    greet: async ({ name, title }) => `${title ?? "Dear"} ${name}`,
    refuse: () => fail(7, "Zoë <b>"),
  }).http();
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
}

async function call(url) {
  const client = jayson.Client.http(url);
  assert.deepEqual((await client.request("swap", [sample])).result, sample);
  assert.equal((await client.request("greet", { name: "Zoë" })).result, "Dear Zoë");
  const refusal = { code: 7, message: "Sealed", data: { Sealed: "Zoë <b>" } };
  assert.deepEqual((await client.request("refuse", [])).error, refusal);
  assert.equal(await client.request("greet", ["nobody"], null), undefined);

  const [greeting, unknown, ...rest] = await client.request([
    client.request("greet", ["Ada", "Lady"], 1, false),
    client.request("greet", ["nobody"], null, false),
    client.request("nothing", [], "two", false),
  ]);
  assert.deepEqual(greeting, { jsonrpc: "2.0", result: "Lady Ada", id: 1 });
  assert.deepEqual([unknown.id, unknown.error.code, rest], ["two", -32601, []]);
  console.log("ok");
}

if (process.argv[2]) {
  call(process.argv[2]);
} else {
  serve();
}
