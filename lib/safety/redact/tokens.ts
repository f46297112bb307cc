import { before, type Detector, WORD_START } from './detector.ts';
import { IDENTIFIES } from './labels.ts';
import { isFiller, looksOpaque } from './values.ts';

/** Credentials that their issuers made recognisable, by kind. */
const FORMATS: Record<string, RegExp> = {
  'aws-key': /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d])/,
  'google-key': /AIza[\w-]{30,}|ya29\.[\w-]{20,}(?:\.[\w-]+)*|GOCSPX-[\w-]{20,}/,
  'github-token': /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,}/,
  'gitlab-token': /gl(?:pat|dt|rt|ptt|cbt|oas|agent|ft|imt|soat|ffct)-[\w-]{20,}(?:\.[\w-]+)*/,
  'atlassian-token': /AT(?:ATT|CTT|BB)[\w=-]{24,}/,
  'slack-token': /(?:xox[abcdeoprs]|xapp)-\d[A-Za-z\d-]{9,}/,
  'telegram-token': /(?:bot)?\d{8,10}:AA[\w-]{30,}/,
  'stripe-key': /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/,
  'sendgrid-key': /SG\.[\w-]{16,32}\.[\w-]{16,}/,
  'registry-token': /npm_[A-Za-z\d]{30,}|pypi-AgE[\w-]{30,}|dckr_[po]at_[\w-]{20,}|hf_[A-Za-z\d]{34}(?!\w)/,
  'vault-token':
    /hv[sbr]\.[\w-]{20,}|AGE-SECRET-KEY-1[A-Z\d]{40,}|atlasv1\.[\w=-]{40,}|dp\.[a-z]{2,5}\.(?:[\w-]{2,35}\.)?[A-Za-z\d]{40,}/,
  'api-key':
    /sk-(?:(?:ant|proj|svcacct|admin)-[\w-]{20,}|[A-Za-z\d]{32,})|(?:glsa|glc|do[opr]_v1|shp(?:at|ss|ca)|lin_api|sntry[su]|bkua|sbp|sk|pscale_[a-z]{2,5})_[\w+/=]{30,}|(?:dapi|NRAK-)[A-Za-z\d]{27,}|(?:PMAK|CFPAT|xkeysib)-[\w-]{40,}|dt0[a-z]\d\d\.\w{8,24}\.\w{64}|pat[A-Za-z\d]{14}\.[\da-f]{64}|eyJrIjoi[\w+/=]{40,}/,
  // Tailscale, OpenShift, Fly.io, 1Password, Bedrock, New Relic, Pulumi, Sourcegraph, Twilio, Mailgun and Mailchimp.
  token:
    /tskey-[a-z]{3,8}-[\w-]{20,}|sha256~[\w-]{43}|f(?:o1|m[12][ar]?)_[\w+/=-]{43,}|ops_eyJ[\w+/=-]{40,}|ABSK[\w+/=]{100,}|NR(?:II|IQ|AA)-[\w-]{27,}|(?:pul-|sgp_(?:\w{5,16}_)?)[\da-f]{40}|(?:SK|key-)[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b/,
};

// Anyone who holds one of these addresses can post to the channel.
const WEBHOOK_PATHS = [
  /hooks\.slack\.com\/(?:services|workflows|triggers)\//,
  /discord(?:app)?\.com\/api\/webhooks\//,
  /(?:webhook|outlook)\.office(?:365)?\.com\/webhook(?:b2)?\//,
  /events\.pagerduty\.com\/integration\//,
];

export const TOKENS: Detector[] = [
  ...Object.entries(FORMATS).map(([kind, format]) => ({
    kind,
    cue: format,
    pattern: new RegExp(`${WORD_START}(?:${format.source})`, 'g'),
    accepts: (token: string) => !isFiller(token),
  })),
  {
    // Most other issuers put a short prefix before 32 random letters and digits or more. An id has fewer, or is in hex.
    kind: 'api-key',
    pattern:
      /(?<![\w./+-])(?:[A-Za-z][A-Za-z\d]{1,7}[_.-]){1,3}(?:[A-Za-z\d]{1,24}[_-])?[A-Za-z\d]{32}[\w-]*(?:==?|(?![./+]\w))/g,
    accepts: (token, match) =>
      /[G-Z].*[a-z]/.test(token.slice(-32)) &&
      looksOpaque(token.slice(-32)) &&
      !/^(?:sha\d|pk_|cs_)/.test(token) &&
      !IDENTIFIES.test(before(match, 32).replace(/\W+$/, '')),
  },
  // The secret of an app in Microsoft Entra.
  { kind: 'api-key', cue: /\dQ~/, pattern: /(?<![\w.~-])[\w.~-]{3}\dQ~[\w.~-]{31,34}(?![\w~-])/g },
  {
    kind: 'jwt',
    cue: /eyJ/,
    pattern: /eyJ[\w-]{7,}(?:\.[\w-]*(?=\.[\w-])|\.[\w-]+){0,4}/g,
    // Base64 of any JSON object starts the same way. A token has three parts or more, or, unsigned, two objects.
    accepts: (token) => token.split('.').length > 2 || token.includes('.eyJ'),
  },
  {
    kind: 'webhook',
    cue: /\.com\//,
    pattern: new RegExp(`(?:${WEBHOOK_PATHS.map(({ source }) => source).join('|')})([\\w@/-]{16,})`, 'g'),
  },
];
