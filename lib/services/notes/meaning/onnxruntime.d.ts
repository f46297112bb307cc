/** This version's package lacks its declarations, which only pass on those of its dependency. */
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
