// From entries to the rows that show them: a call takes its result along, and a turn gets a last line.

/** @import { Entry, Page } from "./types.js" */

/**
 * @typedef {object} Row
 * @property {Entry} entry
 * @property {Entry} [result] Of a tool call.
 * @property {string} [child] The subagent that a tool call launched.
 * @property {Entry[]} [notes] A run of injected texts, the first being `entry`.
 */

/** @typedef {{ start: string | null, lastAt: string | null, rows: Row[] }} Turn */

/** @param {Page} page */
export function turnsOf({ entries, turnAt }) {
  /** @type {Turn} */
  let turn = { start: turnAt, lastAt: null, rows: [] };
  const turns = [turn];
  /** @type {Map<string | undefined, Row>} */
  const calls = new Map();
  for (const entry of entries) {
    const call = calls.get(entry.toolId);
    const run = turn.rows.at(-1)?.notes;
    if (entry.kind === "prompt") {
      // What is injected just before a prompt came with it.
      const preamble = run ? turn.rows.splice(-1) : [];
      turn = { start: entry.at ?? null, lastAt: null, rows: [...preamble, { entry }] };
      turns.push(turn);
    } else if (entry.kind === "result" && entry.toolId) {
      if (call) call.result = entry;
    } else if (entry.kind === "note") {
      if (run) run.push(entry);
      else turn.rows.push({ entry, notes: [entry] });
    } else if (entry.kind === "subagent" && call && (call.child ?? entry.child) === entry.child) {
      call.child = entry.child;
    } else {
      const row = { entry, child: entry.child };
      if (entry.toolId) calls.set(entry.toolId, row);
      turn.rows.push(row);
    }
    if (entry.kind !== "note") turn.lastAt = entry.at ?? turn.lastAt;
  }
  return turns.filter(({ rows }) => rows.length);
}
