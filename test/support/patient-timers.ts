// A request of the product gives up after a few seconds, which a busy machine can use up. So in the tests' own process
// every such time-out is ten times as long. A test of one gives a short deadline, or calls `holdTimeouts`.
const isTimeout = (ms) => ms >= 2500 && ms <= 20_000;

if (!setTimeout.isPatient) {
  const plain = setTimeout;
  const patient = (callback, ms, ...args) => plain(callback, isTimeout(ms) ? ms * 10 : ms, ...args);
  globalThis.setTimeout = Object.assign(patient, plain, { isPatient: true });
}
