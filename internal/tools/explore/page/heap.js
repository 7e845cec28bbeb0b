// The page of a heap snapshot: its types, and the paths from the roots that keep them alive.

import { ask, explained, report } from "./api.js";
import { $, fill } from "./dom.js";
import { costOf, costRow, gathered, objectsOf, showFlame } from "./flame.js";
import { startTheme } from "./theme.js";

// leadingTo returns the part of a graph that ends in a type, or null.
function leadingTo(type, node) {
  if (node.isType) return node.name === type.name ? node : null;
  const children = (node.children ?? []).map((child) => leadingTo(type, child)).filter(Boolean);
  return children.length ? { ...node, ...gathered(node.name, children) } : null;
}

// merged makes one frame of the objects of a type and the step through them, so that its width is all that they keep alive.
function merged(node) {
  const children = [...Map.groupBy(node.children ?? [], ({ name }) => name)].map(([name, alike]) => ({
    ...gathered(name, alike),
    isType: alike.every(({ isType }) => isType),
    children: alike.flatMap(({ children }) => children ?? []),
  }));
  return { ...node, children: children.map(merged) };
}

function show({ name, types, paths }) {
  const draw = (type) => {
    $("chosen").textContent = type ? `to ${type.name}` : "";
    const root = type ? leadingTo(type, paths) : paths;
    showFlame($("flame"), [root && merged(root)]);
  };
  document.title = `${name} - vitro`;
  $("summary").textContent = `${name}: ${costOf(paths)}`;
  $("flame").dataset.empty = paths.bytes ? "Its paths are among those that are too many to draw." : "The snapshot has no objects.";
  const rows = (types ?? []).map((type) => costRow(type, [objectsOf(type), type.name], () => draw(type)));
  fill($("types"), [costRow(paths, [objectsOf(paths), "all types"], () => draw()), ...rows]);
  $("types").firstChild.click();
}

startTheme();
ask("heap", {}).then(show, (error) => report(explained(error)));
