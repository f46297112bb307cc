import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakeBrowser } from '../../support/browser.ts';
import { CLIENTS, PERSON, startServer, unpacked } from './provider.ts';

function relyingParty(id, redirects, more) {
  const options = {
    ClientID: id,
    RedirectUris: redirects.join(' '),
    BypassConsent: 1,
    RequirePKCE: 1,
    RefreshToken: 1,
    IDTokenSignAlg: 'RS256',
    ...more,
  };
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [`oidcRPMetaDataOptions${name}`, value]));
}

function settings(folder, origin, mcpUrls, redirects) {
  const pem = (type) => ({ type, format: 'pem' });
  const encodings = { privateKeyEncoding: pem('pkcs1'), publicKeyEncoding: pem('spki') };
  const key = generateKeyPairSync('rsa', { modulusLength: 2048, ...encodings });
  const files = { Directory: folder, LockDirectory: folder };
  const claims = { preferred_username: 'uid', groups: 'teams' };
  return {
    cfgNum: 1,
    cfgDate: 1,
    portal: `${origin}/`,
    domain: '127.0.0.1',
    securedCookie: 0,
    // It loads a captcha plugin though none is shown, and its own needs ImageMagick. Any other will do.
    captcha: '::Plugins::Status',
    locationRules: {},
    authentication: 'Demo',
    userDB: 'Same',
    whatToTrace: 'uid',
    macros: { teams: '"oncall; platform"' },
    globalStorage: 'Apache::Session::File',
    globalStorageOptions: files,
    persistentStorage: 'Apache::Session::File',
    persistentStorageOptions: files,
    localSessionStorage: '',
    issuerDBOpenIDConnectActivation: 1,
    oidcServiceMetaDataIssuer: origin,
    oidcServiceKeyIdSig: 'key',
    oidcServicePrivateKeySig: key.privateKey,
    oidcServicePublicKeySig: key.publicKey,
    oidcRPMetaDataExportedVars: { gateway: claims, assistants: claims },
    oidcRPMetaDataOptionsExtraClaims: { gateway: { profile: 'groups' }, assistants: { 'notes:read': 'groups' } },
    oidcRPMetaDataOptions: {
      gateway: relyingParty(CLIENTS.gateway, [new URL('/oauth/callback', mcpUrls[0])], {
        ClientSecret: CLIENTS.secret,
      }),
      assistants: relyingParty(CLIENTS.assistants, redirects, {
        Public: 1,
        AccessTokenJWT: 1,
        AccessTokenClaims: 1,
        AdditionalAudiences: mcpUrls.join(' '),
      }),
    },
  };
}

/** A real LemonLDAP::NG portal that knows `PERSON` and `CLIENTS`. `logIn` fills in its sign-in form. */
export async function startLemonLdap(mcpUrls, redirects) {
  const server = await startServer((folder, port) => {
    const portal = unpacked('usr/share/lemonldap-ng/portal');
    const config = settings(folder, `http://127.0.0.1:${port}`, mcpUrls, redirects);
    const ini = `[all]
logger=Lemonldap::NG::Common::Logger::Std
logLevel=warn
[configuration]
type=File
dirName=${folder}
[portal]
templateDir=${portal}/templates
staticPrefix=/static
languages=en
`;
    writeFileSync(join(folder, 'lmConf-1.json'), JSON.stringify(config));
    writeFileSync(join(folder, 'portal.ini'), ini);
    const compiled = readdirSync(unpacked('usr/lib'), { recursive: true }).filter((path) =>
      /perl5\/[\d.]+$/.test(path),
    );
    const modules = [unpacked('usr/share/perl5'), ...compiled.map((path) => unpacked('usr/lib', path))];
    const listen = ['--listen', `127.0.0.1:${port}`, '--env', 'deployment'];
    return {
      command: ['plackup', ...listen, `${portal}/htdocs/index.psgi`],
      env: {
        PATH: `${unpacked('usr/bin')}:${process.env.PATH}`,
        PERL5LIB: modules.join(':'),
        LLNG_DEFAULTCONFFILE: join(folder, 'portal.ini'),
      },
    };
  });

  async function logIn(start) {
    const browser = fakeBrowser();
    const form = await browser.request(start);
    const token = /name="token" value="([^"]+)"/.exec(form.text)?.[1];
    return token ? browser.request(start, { user: PERSON, password: PERSON, token }) : form;
  }

  return { ...server, issuer: server.origin, logIn, env: { NOTES_SIGN_IN_SCOPES: 'openid profile' } };
}
