// Draws the report that json.c wrote. Text from the program only ever goes into text nodes, never into markup.
"use strict";

const ROW_HEIGHT = 24, MOST_ROWS = 18, NARROWEST = 0.001, FIRST_ENTRIES = 5, NEIGHBOUR_LINES = 3, OPEN_FILES = 3;
const TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/,
    /(?<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/,
    /(?<numeral>\b\d[\w.]*)/,
    /(?<keyword>^\s*#\s*\w+|\b(?:__\w+__|auto|bool|break|case|char|class|const|constexpr|continue|do|double|else|enum|float|for|if|inline|int|long|namespace|return|short|sizeof|static|struct|switch|template|typename|union|unsigned|using|void|volatile|while)\b)/,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const functions = new Map(report.functions.map((each) => [each.symbol, each]));
const placeKey = (place) => `${place.line}:${place.file}`;
const sourceText = new Map(report.source.map(([file, line, text]) => [placeKey({ file, line }), text]));
const rows = new Map(); // of the source listing, by place

const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${share > 0 && share < 0.1 ? (100 * share).toFixed(1) : Math.floor(100 * share)}%`;
const placeName = (place) => (place.file ? `${place.file.split("/").pop()}:${place.line}` : "");
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 1);
const heaviestFirst = (items) => items.sort((a, b) => b.instructions - a.instructions);
const occupied = (occupancy) => occupancy.warps / occupancy.most_warps;

// `kind` is a tag and its classes, as in "p.quiet". Children that are false or empty are left out.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  for (const name of classes) element.classList.add(name);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function fill(id, ...children) {
  byId(id).replaceChildren(make("div", children.flat()));
}

// Each part is a class and a share of the width.
function bar(...parts) {
  return make("span.bar", parts.map(([kind, share]) => {
    const part = make(`i.${kind}`);
    part.style.width = `${100 * share}%`;
    return share > 0 && part;
  }));
}

function mark(place, scrolls) {
  const row = rows.get(placeKey(place));
  document.querySelector(".marked")?.classList.remove("marked");
  row?.classList.add("marked");
  if (!row || !scrolls) return;
  row.closest("details").open = true;
  row.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function link(place) {
  const anchor = Object.assign(make("a", placeName(place)), { href: "#", title: place.file ?? "" });
  anchor.onclick = (event) => (event.preventDefault(), mark(place, true));
  return anchor;
}

function describe(node) {
  if (node.kind === "loop") return `loop ×${number(node.count)}`;
  if (node.kind === "line") return `${node.line ?? ""} ${sourceText.get(placeKey(node))?.trim() ?? ""}`;
  return node.count > 1 ? `${node.name} ×${number(node.count)}` : node.name;
}

function drawTotals(kernel) {
  const total = (label, value, note, tone = "quiet") => make("div.total", label, make("b", value), make(`span.${tone}`, note));
  const about = kernel.assembled ? "" : "≈ ", cacheShare = kernel.total_instructions / report.instruction_cache;
  const { occupancy, spill_bytes: spilled, local_bytes: local } = kernel;
  byId("totals").replaceChildren(
    total("Instructions", `≈ ${number(kernel.total_instructions)}`,
      ...(cacheShare > 1 ? [`${cacheShare.toFixed(1)}× the instruction cache`, "bad"] : [`${percent(cacheShare)} of the instruction cache`])),
    total("Registers", about + kernel.registers,
      ...(spilled ? [`${counted(spilled, "byte")} of spill stores`, "bad"] : [kernel.assembled ? "for each thread" : "estimated: no cubin was built"])),
    total("Local memory", `${number(local)} B`, ...(local ? ["for each thread", "bad"] : ["all in registers", "good"])),
    total("Shared memory", `${number(kernel.shared_bytes)} B`, "static, for each block"),
    occupancy ? total("Occupancy", about + percent(occupied(occupancy)), `with blocks of ${occupancy.threads} threads`) : "",
  );
}

// The kernel's own tree, with the functions that it calls as further children of the root.
function buildTree(kernel, parts) {
  const [root, ...called] = parts.map((part) => {
    const nodes = part.tree.map((node) => ({ ...node, children: [] }));
    for (const node of nodes.slice(1)) {
      node.above = nodes[node.parent];
      if (node.kind !== "line" || placeKey(node) !== placeKey(node.above) || node.above.kind === "function") node.above.children.push(node);
    }
    return nodes[0];
  });
  for (const node of called) root.children.push(Object.assign(node, { above: root }));
  return Object.assign(root, { instructions: kernel.total_instructions });
}

function drawFlame(root, focus) {
  const hint = "Each bar is as wide as its instructions. Click one to zoom in, or double-click to go to its line.";
  const boxes = [];
  const addBox = (node, row, left, width) => {
    const box = make(`button.${node.kind}`, width > 0.02 && describe(node));
    const share = percent(node.instructions / Math.max(root.instructions, 1));
    const detail = `${counted(node.instructions, "instruction")} (${share}) · ${placeName(node)} · ${describe(node)}`;
    Object.assign(box.style, { top: `${row * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    box.title = box.ariaLabel = detail;
    box.onmouseenter = box.onfocus = () => ((byId("pointed").textContent = detail), mark(node, false));
    box.onclick = (event) => (event.detail > 1 || !node.children.length ? mark(event.detail > 1 ? focus : node, true) : drawFlame(root, node));
    boxes.push(box);
    return box;
  };
  const path = [...new Set([root, focus.above ?? root])].filter((node) => node !== focus);
  path.forEach((node, row) => addBox(node, row, 0, 1).classList.add("above"));
  let row = path.length;
  for (let level = [[focus, 0]]; level.length && row < MOST_ROWS; row++) {
    const next = [];
    for (let [node, left] of level) {
      addBox(node, row, left, node === focus ? 1 : node.instructions / focus.instructions);
      for (const child of heaviestFirst(node.children)) {
        if (child.instructions > NARROWEST * focus.instructions) next.push([child, left]);
        left += child.instructions / focus.instructions;
      }
    }
    level = next;
  }
  fill("flame", boxes);
  byId("flame").style.height = `${row * ROW_HEIGHT}px`;
  (byId("flame").onmouseleave = () => (byId("pointed").textContent = hint))();
}

function highlight(text) {
  const code = make("code");
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    code.append(text.slice(end, match.index), make(`span.${kind}`, match[0]));
    end = match.index + match[0].length;
  }
  code.append(text.slice(end));
  return code;
}

// What is known of each line, by file and then by number, with a few neighbours of each.
function collectLines(parts) {
  const files = new Map();
  const at = (file, line) => {
    if (!files.has(file)) files.set(file, new Map());
    const lines = files.get(file);
    if (!lines.has(line)) lines.set(line, { file, line, instructions: 0, own: 0, live: 0, spilled: 0, remarks: new Set() });
    return lines.get(line);
  };
  const around = ({ file, line }) => {
    for (let near = line - NEIGHBOUR_LINES; near <= line + NEIGHBOUR_LINES; near++)
      if (sourceText.has(placeKey({ file, line: near }))) at(file, near);
    return at(file, line);
  };
  for (const part of parts) {
    if (part.file) around(part);
    for (const cost of part.lines) {
      const line = around(cost);
      line.instructions += cost.instructions;
      line.own += cost.own_instructions;
      line.spilled += cost.spilled_values;
      line.live = Math.max(line.live, cost.live_registers);
    }
    for (const finding of part.findings.filter((each) => each.file && each.kind !== "spill")) {
      around(finding).remarks.add(`${finding.summary}: ${finding.reason}`);
      if (finding.cause && placeKey(finding.cause) !== placeKey(finding))
        around(finding.cause).remarks.add(`this keeps ${finding.name ? `'${finding.name}'` : "a temporary"} in local memory`);
    }
  }
  return [...files.values()].map((lines) => [...lines.values()].sort((a, b) => a.line - b.line));
}

function drawRow(line, previous, most) {
  const size = make("span.meter", make("span", line.instructions && number(line.instructions)),
    bar(["own", line.own / most.size], ["added", (line.instructions - line.own) / most.size]));
  const live = make("span.meter", make(line.spilled ? "span.bad" : "span", line.live && String(line.live)),
    bar([line.spilled ? "spilled" : "live", line.live / most.live]));
  size.title = `${number(line.own)} of its own, ${number(line.instructions - line.own)} inlined or unrolled`;
  live.title = `${counted(line.live, "register")} alive, ${counted(line.spilled, "value")} spilled`;
  const row = make("div.row", size, live, make("span.number", String(line.line)), highlight(sourceText.get(placeKey(line)) ?? ""),
    [...line.remarks].slice(0, FIRST_ENTRIES).map((remark) => make("div.remark", remark)));
  row.classList.toggle("idle", !line.instructions && !line.live);
  row.classList.toggle("after-gap", Boolean(previous) && previous.line + 1 < line.line);
  rows.set(placeKey(line), row);
  return row;
}

function drawSource(kernel, parts) {
  const files = collectLines(parts), all = files.flat();
  const most = { size: largest(all, (line) => line.instructions), live: Math.max(32, largest(all, (line) => line.live)) };
  rows.clear();
  byId("pressure").textContent = kernel.pressure_is_measured ? "live registers" : "live registers, estimated";
  fill("source", files.map((lines, index) => {
    const own = lines.reduce((sum, line) => sum + line.own, 0);
    const details = make("details", make("summary", lines[0].file, make("span.quiet", ` · ${counted(own, "instruction")}`)),
      make("div.row.heading", make("span", "instructions"), make("span", "registers"), make("span", "line")),
      lines.map((line, at) => drawRow(line, lines[at - 1], most)));
    details.open = index === 0 || files.length <= OPEN_FILES;
    return details;
  }));
}

function drawList(id, items, drawItem, none, shown = FIRST_ENTRIES) {
  const more = items.length > shown && make("button.more", `Show ${number(items.length - shown)} more`);
  if (more) more.onclick = () => drawList(id, items, drawItem, none, items.length);
  fill(id, items.slice(0, shown).map(drawItem), more, !items.length && make("p.quiet", none));
}

// Neighbours with the same reason share one statement of it.
function drawFinding(finding, index, all) {
  const isRepeated = all[index - 1]?.reason === finding.reason && placeKey(all[index - 1].cause ?? {}) === placeKey(finding.cause ?? {});
  return make("div.entry", make("div.pair", make("b", finding.summary), link(finding)),
    !isRepeated && [make("p.quiet", finding.cause && ["At ", link(finding.cause), ", "], finding.reason), make("p.advice", finding.advice)]);
}

function drawLists(kernel, parts) {
  const findings = (...kinds) => kinds.flatMap((kind) => parts.flatMap((part) => part.findings.filter((each) => each.kind === kind)));
  const unexplained = "NVIDIA's assembler uses local memory for spills or calls, and does not say where.";
  drawList("memory", findings("local_memory", "spill"), drawFinding, kernel.local_bytes ? unexplained : "Every object is in registers.");
  drawList("refusals", findings("not_unrolled", "not_inlined"), drawFinding, "Nothing was refused.");
  drawList("growth", heaviestFirst(parts.flatMap((part) => part.growth)), (growth) => make("div.entry",
    make("div.pair", make("span", describe(growth), " ", link(growth)), make("span", number(growth.instructions))),
    bar([growth.kind, growth.instructions / kernel.total_instructions]), growth.advice && make("p.advice", growth.advice),
  ), "No call was inlined and no loop unrolled.");
}

function drawOccupancy({ occupancy: usual, occupancy_by_block_size: all, occupancy_advice: advice }) {
  if (!usual) return fill("occupancy", make("p.quiet", `Not known for ${report.target}.`));
  const sentence = (each) => `Blocks of ${each.threads} threads: ${number(each.blocks)} at once, ${each.warps} of ${each.most_warps} warps` +
    (each.warps < each.most_warps ? `, limited by ${each.limit}.` : ".");
  const columns = all.map((each) => {
    const column = Object.assign(make(each.threads === usual.threads ? "i.own" : "i.added"), { title: sentence(each) });
    column.style.height = percent(occupied(each));
    return column;
  });
  fill("occupancy", make("div.chart", columns),
    make("div.pair.axis", make("span", String(all[0].threads)), make("span", "threads in a block"), make("span", String(all.at(-1).threads))),
    make("p", sentence(usual)), advice && make("p.advice", advice));
}

function drawPhases() {
  const sum = report.phases.reduce((total, phase) => total + phase.microseconds, 0);
  const row = (tag, name, microseconds, bytes, share) => make(`${tag}.phase`, make("span", name), bar(["own", share]),
    make("span", `${(microseconds / 1000).toFixed(2)} ms`), make("span.quiet", `${(bytes / 2 ** 20).toFixed(1)} MB`));
  const longest = largest(report.phases, (phase) => phase.microseconds);
  fill("phases", report.phases.map((phase) => row("div", phase.name, phase.microseconds, phase.bytes, phase.microseconds / longest)),
    row("b", "total", sum, largest(report.phases, (phase) => phase.bytes), 0));
}

function drawKernel(kernel) {
  const parts = [kernel, ...kernel.calls.map((symbol) => functions.get(symbol))], root = buildTree(kernel, parts);
  byId("name").textContent = kernel.name;
  document.title = `${kernel.name} · Brisk`;
  byId("place").textContent = kernel.file ? `${kernel.file}:${kernel.line}` : "";
  drawTotals(kernel);
  drawSource(kernel, parts);
  drawFlame(root, root);
  drawLists(kernel, parts);
  drawOccupancy(kernel);
}

const kernels = report.kernels.sort((a, b) => b.total_instructions - a.total_instructions);
for (const kernel of kernels) byId("kernels").append(make("option", `${kernel.name} · ${counted(kernel.total_instructions, "instruction")}`));
byId("kernels").onchange = (event) => drawKernel(kernels[event.target.selectedIndex]);
byId("kernels").hidden = kernels.length < 2;
byId("target").textContent = `${counted(kernels.length, "kernel")} for ${report.target}`;
byId("report").hidden = !kernels.length;
drawPhases();
if (kernels.length) drawKernel(kernels[0]);
else byId("name").textContent = "There are no kernels to explain.";
