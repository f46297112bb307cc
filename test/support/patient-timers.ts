// A request of the product gives up after a few seconds, which a busy machine can use up. So in the tests' own process
// every such time-out is ten times as long. A test of one gives a short deadline, or calls `holdTimeouts`.
const SHORTEST_TIMEOUT_MS = 2500;

if (!setTimeout.isPatient) {
  const plain = setTimeout;
  const patient = (callback, ms, ...args) => plain(callback, ms >= SHORTEST_TIMEOUT_MS ? ms * 10 : ms, ...args);
  globalThis.setTimeout = Object.assign(patient, plain, { isPatient: true });
}
