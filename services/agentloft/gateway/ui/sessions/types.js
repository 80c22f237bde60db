// What the gateway says about sessions. `core/transcripts.py` defines it.

/** @import { Missing } from "../core/types.js" */

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} shortId
 * @property {string} source
 * @property {string | null} parent
 * @property {string | null} title
 * @property {string | null} project
 * @property {string | null} folder
 * @property {string | null} startedAt
 * @property {string | null} lastAt
 * @property {number} cost
 * @property {number} unpricedTokens
 * @property {boolean} outputIsFloor
 * @property {number} subagentCount
 */

/**
 * @typedef {{ sessions: Session[], cursor: string | null, sources: string[], projects: string[],
 *   missing: Missing[] }} SessionList
 * @typedef {{ session: Session, subagents: Session[], file: string | null, resumeCommand: string | null }} Detail
 * @typedef {{ source: string, project: string }} Filter
 */

/**
 * @typedef {string | [string, Record<string, string>, ...any[]]} Markup
 * @typedef {{ kind: "text" | "markdown" | "code" | "diff", title: string | null, body: Markup[], cut: number,
 *   remarks: string[], skipped: number }} Part
 */

/**
 * @typedef {object} Entry
 * @property {string} key
 * @property {"prompt" | "reply" | "thought" | "note" | "compaction" | "fork" | "tool" | "result" | "subagent"
 *   | "stop"} kind
 * @property {string} [at]
 * @property {string} [text]
 * @property {Part} [part]
 * @property {string} [toolId]
 * @property {string} [tool]
 * @property {import("../core/types.js").Activity} [activity]
 * @property {string[]} [remarks]
 * @property {boolean} [failed]
 * @property {"interrupted" | "error" | "rate_limited"} [outcome]
 * @property {string} [child]
 */

/**
 * @typedef {object} Page
 * @property {Entry[]} entries
 * @property {number} start
 * @property {number} end
 * @property {string} mark
 * @property {boolean} more
 * @property {string | null} turnAt
 * @property {boolean} rewritten
 * @property {boolean} deleted
 */

/**
 * @typedef {{ cost: number, requests: number, unpriced: boolean, outputIsFloor: boolean }} TurnCost
 * @typedef {{ key: string, kind: "prompt" | "reply" | "tool", at: string | null, before: string, match: string,
 *   after: string }} Hit
 * @typedef {{ session: Session, hits: Hit[], more: boolean }} SessionHits
 * @typedef {{ found: SessionHits[], cursor: string | null, searched: number, total: number,
 *   missing: Missing[] }} Findings
 */

/**
 * @typedef {import("../core/edits.js").LineCounts} LineCounts
 * @typedef {LineCounts & { path: string, status: "created" | "written" | "edited" | "moved" | "deleted",
 *   movedFrom: string | null, edits: number }} ChangedFile
 * @typedef {{ files: ChangedFile[], missingLogs: number, cursor: number | null }} ChangedFiles
 * @typedef {LineCounts & { session: string, key: string, at: string | null, subagent: string | null,
 *   part: Part }} FileEdit
 * @typedef {{ edits: FileEdit[], cursor: number | null }} FileEdits
 */

export {};
