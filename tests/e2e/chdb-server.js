// Puts the current ClickHouse, which the npm package chdb embeds, behind as much of a server's HTTP
// interface as perfq uses. Usage: node chdb-server.js CHDB_PACKAGE CONFIG_FILE
"use strict";
const fs = require("fs");
const http = require("http");
const { Session } = require(process.argv[2]);

const session = new Session("data", { connectionArgs: [`--config-file=${process.argv[3]}`] });
const ROWS_FOLLOW = " FORMAT RowBinary\n";

async function answer(settings, body) {
  for (const [name, value] of settings) {
    session.query(name === "database" ? `USE \`${value}\`` : `SET ${name} = ${value}`);
  }
  const end = body.indexOf(ROWS_FOLLOW);
  if (end < 0) {
    return (await session.queryAsync(body.toString())).bytes();
  }
  fs.writeFileSync("rows", body.subarray(end + ROWS_FOLLOW.length));
  return session.query(`${body.subarray(0, end)} FROM INFILE 'rows' FORMAT RowBinary`);
}

const server = http.createServer(async (request, response) => {
  const parts = [];
  for await (const part of request) {
    parts.push(part);
  }
  try {
    response.end(await answer(new URLSearchParams(request.url.slice(1)), Buffer.concat(parts)));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
});
server.listen(0, "127.0.0.1", () => console.log(`url http://127.0.0.1:${server.address().port}`));
