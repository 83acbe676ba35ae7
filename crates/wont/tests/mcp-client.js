// Makes the calls that its argument lists through the official SDK's client, and prints the
// answers. `cargo xtask e2e` runs it in the folder where it has installed the SDK.

/** @type {{argv: string[]}} */
const { argv } = Reflect.get(globalThis, "process");
/** @type {{server: object, calls: object[]}} */
const { server, calls } = JSON.parse(argv[2] ?? "");

const sdk = "@modelcontextprotocol/sdk/client";
const { Client } = await import(`${sdk}/index.js`);
const { StdioClientTransport } = await import(`${sdk}/stdio.js`);

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport(server));
/** @type {{tools: {name: string}[]}} */
const { tools } = await client.listTools();
const results = [];
for (const call of calls) {
  results.push(await client.callTool(call));
}
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name).sort(), results }));
