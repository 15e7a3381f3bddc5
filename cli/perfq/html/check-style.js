/* check-style.js FILE: checks a style sheet's syntax, its properties' values, and that each
 * variable that it uses is set. It needs css-tree. */
"use strict";

const fs = require("fs");
const tree = require("css-tree");

const file = process.argv[2];
const text = fs.readFileSync(file, "utf8");

function complain(line, message) {
  console.error(`${file}:${line}: ${message}`);
  process.exitCode = 1;
}

const sheet = tree.parse(text, {
  positions: true,
  onParseError: (error) => complain(error.line, error.message),
});
const declarations = tree.findAll(sheet, (node) => node.type === "Declaration");
const variables = new Map(declarations.map((node) => [node.property, tree.generate(node.value)]));

for (const { property, value, loc } of declarations) {
  let filled = tree.generate(value);
  for (let use; (use = /var\((--[\w-]+)\)/.exec(filled));) {
    if (!variables.has(use[1])) complain(loc.start.line, `${use[1]} is not set`);
    filled = filled.replace(use[0], ` ${variables.get(use[1]) || "initial"} `);
  }
  filled = filled.replace(/\b(min|max)\(/g, "calc("); // of which css-tree knows only the last
  const error = !property.startsWith("--") && tree.lexer.matchProperty(property, filled).error;
  if (error) complain(loc.start.line, `${property}: ${error.rawMessage || error.message}`);
}
text.split("\n").forEach((line, place) => {
  if (line.length > 100) complain(place + 1, "longer than 100 columns");
});
