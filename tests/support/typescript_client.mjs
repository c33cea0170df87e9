// Connects MCP's TypeScript client, with every option at its default, to the server "phone" of a settings file.
// It prints the tools, and then answers each line of input, [name, arguments], with a line of output.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [folder, generation, file] = process.argv.slice(2);
const require = createRequire(join(folder, "index.js"));
const modules = {
  1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2: ["client", "client/stdio"],
}[generation];
const sdk = Object.assign({}, ...modules.map((name) => require(`@modelcontextprotocol/${name}`)));

const { command, args, env, url, headers } = JSON.parse(readFileSync(file, "utf8")).mcpServers.phone;
const client = new sdk.Client({ name: "test", version: "1" });
await client.connect(
  url
    ? new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    : new sdk.StdioClientTransport({ command, args, env }),
);
console.log(JSON.stringify(await client.listTools()));
for await (const line of createInterface({ input: process.stdin })) {
  const [name, given] = JSON.parse(line);
  console.log(JSON.stringify(await client.callTool({ name, arguments: given })));
}
await client.close();
