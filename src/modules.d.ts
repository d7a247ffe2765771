declare module '*.wgsl' {
  const source: string;
  export default source;
}

declare module '*.wasm' {
  const base64: string;
  export default base64;
}

declare module 'comlink/dist/esm/node-adapter.mjs' {
  export default function nodeEndpoint(port: object): import('comlink').Endpoint;
}

declare module 'seedrandom/lib/alea.js' {
  export default function alea(seed: string): () => number;
}
