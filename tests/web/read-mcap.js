// Usage: node tests/web/read-mcap.js TRACE METRICS.csv
// Reads a trace with the MCAP project's own reader, every checksum on, and compares its metrics
// with a table of the same run. It throws at the first thing that is wrong.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { argv } from 'node:process';

import { McapIndexedReader, McapStreamReader } from '@mcap/core';
import Ajv from 'ajv';
import { decompress } from 'fzstd';

/** @typedef {import('@mcap/core').McapTypes.Message} Message */

const TICK_NANOSECONDS = 1_000_000n;
const decompressHandlers = {
  /** @param {Uint8Array} bytes @param {bigint} size */
  zstd: (bytes, size) => decompress(bytes, new Uint8Array(Number(size))),
};

/** @param {Uint8Array} bytes @returns {any} */
const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** @param {Message} message @returns {string} */
const keyOf = (message) => `${message.channelId} ${message.sequence} ${message.logTime}`;

/**
 * From front to back, which also checks the checksum of the whole data section.
 * @param {Uint8Array} file
 * @returns {Message[]}
 */
function readAsStream(file) {
  const reader = new McapStreamReader({ decompressHandlers, validateCrcs: true });
  reader.append(file);
  const messages = [];
  for (let record; (record = reader.nextRecord());) {
    if (record.type === 'Message') messages.push(record);
    if (record.type === 'DataEnd') assert.notEqual(record.dataSectionCrc, 0);
  }
  assert.ok(reader.done());
  return messages;
}

/**
 * @param {McapIndexedReader} reader
 * @param {{topics?: string[], startTime?: bigint}} query
 * @returns {Promise<Message[]>}
 */
async function readByIndex(reader, query) {
  const messages = [];
  for await (const message of reader.readMessages({ ...query, validateCrcs: true })) {
    messages.push(message);
  }
  return messages;
}

/** @param {string} path @returns {Map<number, Record<string, number>>} its rows, by tick */
function readTable(path) {
  const [names, ...rows] = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return new Map(
    rows.map((row) => [
      Number(row[0]),
      Object.fromEntries(names.map((n, i) => [n, Number(row[i])])),
    ]),
  );
}

/** @param {McapIndexedReader} reader @param {string} tablePath */
async function checkMetrics(reader, tablePath) {
  const channel = [...reader.channelsById.values()].find(({ topic }) => topic === '/covey/metrics');
  const schema = reader.schemasById.get(channel?.schemaId ?? 0);
  assert.ok(channel && schema);
  assert.deepEqual([channel.messageEncoding, schema.encoding], ['json', 'jsonschema']);
  const definition = parse(schema.data);
  const isValid = new Ajv().compile(definition);
  assert.ok(!isValid({ polarisation: 'high' }), 'the schema allows anything');

  const table = readTable(tablePath);
  const messages = await readByIndex(reader, { topics: [channel.topic] });
  assert.ok(messages.length > 2);
  for (const { data, logTime } of messages) {
    const row = parse(data);
    assert.ok(isValid(row), JSON.stringify(isValid.errors));
    assert.deepEqual(Object.keys(row), Object.keys(definition.properties));
    const expected = table.get(Number(logTime / TICK_NANOSECONDS));
    for (const name of Object.keys(row)) assert.equal(row[name], expected?.[name], name);
  }
  const late = await readByIndex(reader, {
    topics: [channel.topic],
    startTime: messages[2].logTime,
  });
  assert.deepEqual(late.map(keyOf), messages.slice(2).map(keyOf));
}

const file = readFileSync(argv[2]);
const reader = await McapIndexedReader.Initialize({
  readable: {
    size: async () => BigInt(file.length),
    read: async (offset, size) => file.subarray(Number(offset), Number(offset + size)),
  },
  decompressHandlers,
});
assert.notEqual(reader.footer.summaryCrc, 0);
const indexed = await readByIndex(reader, {});
assert.deepEqual(indexed.map(keyOf).sort(), readAsStream(file).map(keyOf).sort());
assert.equal(reader.statistics?.messageCount, BigInt(indexed.length));
assert.equal(reader.statistics?.chunkCount, reader.chunkIndexes.length);
await checkMetrics(reader, argv[3]);
