/** sinew-import.wasm, gzipped and in base64. embed.js writes it. */
declare const binary: string;
export default binary;
