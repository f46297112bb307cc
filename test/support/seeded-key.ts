import { checkPrimeSync, createPrivateKey, hkdfSync } from 'node:crypto';

const E = 65537n;

function primeFrom(seed) {
  const bytes = Buffer.from(hkdfSync('sha256', seed, '', '', 128));
  let candidate = BigInt(`0x${bytes.toString('hex')}`) | (3n << 1022n) | 1n;
  while (candidate % E === 1n || !checkPrimeSync(candidate)) candidate += 2n;
  return candidate;
}

const inverse = (a, modulus) => (a === 1n ? 1n : (1n + modulus * (a - inverse(modulus % a, a))) / a);

/** The same RSA key for the same seed, in PEM. Stored sign-ins open only with their key, and none belongs in git. */
export function seededKey(seed) {
  const [p, q] = [primeFrom(`${seed} p`), primeFrom(`${seed} q`)];
  const d = inverse(E, (p - 1n) * (q - 1n));
  const numbers = { n: p * q, e: E, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q % p, p) };
  const encoded = Object.entries(numbers).map(([name, number]) => {
    const hex = number.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')];
  });
  const key = createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(encoded) } });
  return key.export({ type: 'pkcs8', format: 'pem' });
}
