// What wont.js uses of Node, so that checking its types needs no node_modules.

declare module "node:child_process" {
  function spawnSync(
    program: string,
    args: string[],
    options: { stdio: "inherit" },
  ): { status: number | null; error?: Error };
}

declare module "node:module" {
  function createRequire(url: string): { resolve(name: string): string };
}

declare module "node:process" {
  const process: {
    platform: string;
    arch: string;
    argv: string[];
    on(signal: "SIGINT", listener: () => void): void;
    exit: (code: number) => never;
  };
  export default process;
}
