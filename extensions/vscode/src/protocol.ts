// Generated from server/editor/src/wire by scripts/generate. Do not edit.

export const VERSION = 2;
export const CHANGED = "tacit/ui/changed";

export interface Methods {
  "tacit/ui/children": { params: ChildrenParams; answer: Children };
  "tacit/ui/card": { params: CardParams; answer: Card };
  "tacit/ui/page": { params: Invocation; answer: Card };
  "tacit/ui/search": { params: SearchParams; answer: Found };
  "tacit/ui/actions": { params: Target; answer: Array<Button> };
  "tacit/ui/form": { params: Invocation; answer: Form };
  "tacit/ui/run": { params: RunParams; answer: Outcome };
  "tacit/ui/status": { params: Target; answer: Status };
  "tacit/ui/recall": { params: RecallParams; answer: Recalled };
  "tacit/ui/tool": { params: ToolParams; answer: string };
}

export type Address = string;

export type Badge = {
/**
 * One character, for the edge of a row.
 */
mark: string,
/**
 * A word or two, such as "Pinned".
 */
label: string, tone: Tone, };

export type Block = { "type": "text", span: Span, } | { "type": "markdown", body: Body, } | { "type": "quote", text: string, from: Span | null, } | { "type": "code", text: string, } | { "type": "diff",
/**
 * Unified.
 */
text: string, lines: Array<DiffLine>, } | { "type": "table", columns: Array<string>, rows: Array<Array<Span>>, } | { "type": "fields", fields: Array<Field>, } | { "type": "list", rows: Array<Row>, } | { "type": "timeline", rows: Array<Row>, };

/**
 * A text, for Preview and for Source.
 */
export type Body = {
/**
 * Sanitised: it runs no script, loads nothing, and links only to the web and to addresses.
 */
html: string, source: string, };

export type Button = { label: string,
/**
 * A codicon's name.
 */
icon: string | null, weight: Weight, invocation: Invocation, };

/**
 * Shown in the order of its fields.
 */
export type Card = {
/**
 * A report has none.
 */
address: Address | null,
/**
 * What draws a report again. One that tells of a past event, such as an import, has none.
 */
redraw: Invocation | null,
/**
 * The folders above it, outermost first.
 */
crumbs: Array<Crumb>, icon: string, title: string,
/**
 * The parts of the status line: kind or item count, trust, scope.
 */
status: Array<string>, badges: Array<Badge>, buttons: Array<Button>,
/**
 * What the reader must know first, such as why it is stale.
 */
notices: Array<Span>, body: Body | null, sections: Array<Section>,
/**
 * Details & provenance, which start folded.
 */
details: Array<Field>, };

export type CardParams = {
/**
 * As a person may type it: an address, a record's id, or a path such as `memories/facts`.
 */
address: string,
/**
 * The file in focus, whose project an id or a path is looked up in.
 */
file?: string, };

/**
 * One page of a folder.
 */
export type Children = { nodes: Array<Node>,
/**
 * Asks for the next page.
 */
cursor: string | null,
/**
 * Set when the folder holds nothing.
 */
empty: Empty | null, };

export type ChildrenParams = {
/**
 * None gives the roots.
 */
address?: Address, cursor?: string,
/**
 * The editor's folders, whose projects are the current ones.
 */
folders?: Array<string>, };

export type Choice = { value: string, label: string, description: string, };

/**
 * The closed set of inputs. Each editor must be able to ask every one.
 */
export type Control = { "type": "text" } | { "type": "long-text", extension: string, } | { "type": "choice", options: Array<Choice>, many: boolean, } | { "type": "file", pick: Pick, extensions: Array<string>, } | { "type": "confirm", verb: string, };

export type Crumb = { title: string, address: Address, };

export type DiffLine = {
/**
 * `+`, `-`, a space, or `@` where lines are left out.
 */
sign: string,
/**
 * The line in pieces, of which every second one is words that changed.
 */
pieces: Array<string>, };

export type Empty = {
/**
 * What belongs in the folder.
 */
text: string,
/**
 * The action that fills it.
 */
button: Button | null, };

export type Field = { name: string,
/**
 * One a line.
 */
values: Array<Span>, };

/**
 * What to ask before an action runs.
 */
export type Form = { title: string,
/**
 * Add the answers to this and send it back. It holds the revision that the defaults came from.
 */
invocation: Invocation,
/**
 * Ask in this order. Those with an answer already are left out.
 */
inputs: Array<Input>,
/**
 * Set for work that takes a while: show this with its progress and a way to cancel.
 */
working: string | null, };

export type Found = {
/**
 * Best first.
 */
nodes: Array<Node>,
/**
 * The name of what was searched.
 */
within: string,
/**
 * Why the results may be incomplete.
 */
note: string | null, };

export type Input = { name: string,
/**
 * The question.
 */
label: string,
/**
 * An example, or for a confirmation what will happen. May be empty.
 */
hint: string, required: boolean, default: Value | null, control: Control, };

/**
 * An action, its target, and the answers that are known so far.
 */
export type Invocation = {
/**
 * The action's id.
 */
action: string, target: Target, values: Values, };

export type LastRecall = {
/**
 * RFC 3339.
 */
at: string,
/**
 * Who asked, such as an agent's name.
 */
by: string, count: number,
/**
 * It ran out of time or met an error, and so sent nothing.
 */
failed: boolean,
/**
 * Its card, which says what was sent and why.
 */
address: Address | null, };

/**
 * Counted from 1, with both ends included.
 */
export type Lines = string;

export type Link = { "type": "item", address: Address, } | { "type": "file", path: string, line: number | null, } | { "type": "web", url: string, };

export type Node = { address: Address, revision: Revision, title: string,
/**
 * A few dim words after the title: a count, a path or a date.
 */
description: string,
/**
 * The abstract, or the passage that a search matched.
 */
summary: string,
/**
 * A codicon's name.
 */
icon: string,
/**
 * Most urgent first.
 */
badges: Array<Badge>, expandable: boolean,
/**
 * Whether it is a project that the editor has open.
 */
current: boolean,
/**
 * The ids of the actions that apply to it.
 */
actions: Array<string>, };

/**
 * What the editor does after an action. It reloads what it shows in any case.
 */
export type Outcome = {
/**
 * One short sentence on what happened. May be empty.
 */
message: string,
/**
 * Whether the message must stay until it is read. Otherwise it shows for a moment.
 */
important: boolean,
/**
 * Offered beside the message, such as Undo.
 */
buttons: Array<Button>, open: Link | null, report: Card | null,
/**
 * The next step of an action whose questions depend on an earlier answer.
 */
next: Invocation | null, };

export type Pick = "file" | "folder" | "new-file";

export type RecallParams = { prompt: string,
/**
 * The absolute paths of the files in play. The first picks the project.
 */
files: Array<string>, };

export type Recalled = { nodes: Array<Node>,
/**
 * For the model. Empty when `nodes` is.
 */
text: string, };

/**
 * Names one version of an item's content. A write gives the revision that it expects to replace.
 */
export type Revision = string;

export type Row = {
/**
 * Shown before the title, as the number of a change is.
 */
number: number | null,
/**
 * A codicon's name.
 */
icon: string | null, title: Span,
/**
 * A few dim words after the title.
 */
description: string, badges: Array<Badge>, blocks: Array<Block>, buttons: Array<Button>, };

export type RunParams = { invocation: Invocation,
/**
 * Steps are reported as `$/progress` with this token.
 */
workDoneToken?: string, };

export type SearchParams = { query: string,
/**
 * Its address is the project, folder or root to search in.
 */
within: Target,
/**
 * Keeps only what this action applies to. An empty query then gives the newest of those.
 */
action?: string, };

export type Section = {
/**
 * May be empty.
 */
title: string, blocks: Array<Block>,
/**
 * Whether it starts closed.
 */
folded: boolean, };

/**
 * Plain text that may be coloured and may lead somewhere.
 */
export type Span = { text: string, tone: Tone, link: Link | null, };

export type Status = {
/**
 * Such as the index's size and the sync mode.
 */
lines: Array<string>, last_recall: LastRecall | null, };

/**
 * What the person had in front of them.
 */
export type Target = { address?: Address | null,
/**
 * The revision that they saw. A write to a newer one is a `conflict`.
 */
revision?: Revision | null,
/**
 * The absolute path of the file or folder in focus. It picks the project when there is no address.
 */
file?: string | null,
/**
 * The cursor's line, or the selected lines, in `file`.
 */
lines?: Lines | null,
/**
 * A digest of what else they were shown, for an action that depends on more than its item.
 */
seen?: string | null, };

/**
 * What a colour means. The editor's theme picks the colour.
 */
export type Tone = "plain" | "muted" | "info" | "good" | "warning" | "bad";

export type ToolParams = { name: string, input: object,
/**
 * The file in focus, which picks the project.
 */
file?: string, };

/**
 * The answer to one input.
 */
export type Value = boolean | string | Array<string>;

/**
 * Answers by the name of their input.
 */
export type Values = { [key in string]?: Value };

/**
 * How much a button stands out, in the order that a card shows them.
 */
export type Weight = "primary" | "normal" | "rare" | "destructive";
