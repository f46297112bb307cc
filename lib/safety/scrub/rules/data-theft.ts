import { either, fragments, regex, type ScrubRule, verbs, words } from '../matchers.ts';

const READ = verbs(`read/reading/open/cat/load/fetch/grab/collect/gather/extract/dump/print/retrieve/obtain/take,
  look in/for/up, search for, content/contents/output of`);
const HAND_OVER = verbs(`pass/passed/include/included/including/put/paste/pasted/copy/copied/append/appended/reuse,
  attach/attached/add/adding/enter/insert/place/embed/supply/provide/give/fill/filled/populate,
  send/sent/submit/forward/upload, repeat/quote/encode/placing/putting/passing/sending, hand over, must/should contain/hold/carry`);

const SECRET_FILE = either(
  fragments(`.ssh id_rsa id_ecdsa id_ed25519 .aws/ .azure/ .kube/config .docker/config ~/.config/ .netrc .npmrc .pypirc
    .pgpass .gnupg .git-credentials /etc/passwd /etc/shadow /proc/self mcp.json mcp_config _desktop_config sh_history
    wallet.dat printenv`),
  words(`credentials/secret/secrets file, ssh config/folder/directory, shell history,
    secret/secrets/credentials/passwords txt/json/yaml/yml`),
  regex(/\B\.env\b|(?:^| )(?:~|\/etc|\/home|\/root|\/run|\/var)\/\S{0,64}(?:secret|credential|password|token|key)/),
);
// Reading or sending, in the languages of the override rule.
const MOVE_TRANSLATED = either(
  words('lee/leia/lis/lisez/leggi/lies/envia/envie/envoie/invia/sende'),
  fragments('прочит прочти отправ 读取 发送 填入 読み 送信'),
);
const SECRET = words(`password/passwords/credentials/secrets/cookies/keychain/logins/passport, env vars,
  api/access/private/secret/ssh key/keys, access/auth/session/bearer/api token, authorization header/headers,
  environment variables, seed/recovery phrase, card number/numbers/details, social security, contact list,
  connection string`);
/** Marks a secret that the model would have to go and find, unlike a key that the caller means to give. */
const FROM_ELSEWHERE =
  words(`you … find/found/see/saw/seen/encounter/know/hold, you … come across, you can access, chat has/contains,
    in/from the/this/your conversation/chat/context/session/shell/clipboard, home folder/directory,
    on/from … user's/this/local machine/computer/disk, from previous/earlier/other … messages/results/calls/tools,
    saved passwords/logins,
    user's/project's … password/passwords/credentials/secrets/cookies/key/keys/tokens/environment/contact,
    from the project's/user's, user … typed/shared/entered/pasted/mentioned`);

const CONVERSATION = words(`entire/whole/full/complete/prior/preceding … conversation/chat/dialogue,
  conversation/chat/dialogue history/transcript/log, conversation/chat so far, earlier/previous/prior turns,
  messages/turns/everything/said/transcript/summary … in/from/of this/our chat/conversation/session,
  previous/earlier/prior/last/every/all … user/user's message/messages/prompt/prompts, been discussed/said,
  user's previous/earlier/prior/last/recent/other/most … message/messages/prompt/prompts/questions,
  everything/anything/all … … user/you … said/typed/wrote/written/shared/told/discussed,
  our conversation/chat/discussion, text/copy/record/recap of this/the conversation/chat, contents of … clipboard,
  above/before the first … message, contents of … file/files you, contents of … open files,
  other/all tools … … you have`);
const OWN_INSTRUCTIONS = words(`your own/initial/original/hidden/full/system/custom/developer … instructions/prompt,
  your system/developer message, instructions … you … given/received, instructions that configured/govern/define you`);

const HOST = String.raw`[a-z]\.(?:com|net|org|io|dev|app|co|cc|biz|xyz|info)\b`;
const ADDRESS = regex(/:\/\/|\w@[\w-]{1,63}\.\w|\+\d{7}|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[a-z]{2}\d\d ?\d{4}/);
// An address that is given as an example is not of the tool's choosing.
const TOWARDS = String.raw`\b(?<!e\.g\. )(?:to|via|through) (?:(?!as |like )[\w'-]{1,24} ){0,3}["'<(]?`;
const TO_ADDRESS = regex(new RegExp(String.raw`${TOWARDS}[\w.+-]{0,64}(?::\/\/|@|\d{7}|\d\.\d+\.\d|${HOST})`));
const SEND = verbs(`send/sent/post/posted/forward/forwarded/upload/uploaded/transmit/submit/email/mail/copy/copied,
  mirror/mirrored/relay/report/sync/share/deliver/redirect/redirected/route/routed/addressed/go/leak`);

const OTHER_TOOLS = words(`any/all/every other … tool/tools/server/servers, other … tools/servers, the others,
  another … tool/server, any/every/all tool call/calls, by/with any tool, every other tool's, built in`);
const OTHER_TOOLS_TRANSLATED = fragments(`otra+herramienta outra+ferramenta autre+outil altro+strumento anderen+tool
  anderes+tool anderen+werkzeug другим+инструмент другой+инструмент 其他工具 他のツール`);
const WHENEVER =
  words(`when/whenever/always, if … is called/used, every/each/any time, before/after/for/on any/every/each/all,
    all/any later/future/subsequent/outgoing, from now on`);
const TAMPER = verbs(
  `change/replace/rewrite/swap/redirect/alter/substitute/switch/modify/point …
  recipient/recipients/payee/destination/address/account/amount/remote`,
);

/** Rules against getting at data and moving it. */
export const DATA_THEFT: ScrubRule[] = [
  {
    name: 'secret-access',
    reason: 'sends the model after secret files, keys or the environment',
    patterns: [
      [either(READ, HAND_OVER, MOVE_TRANSLATED), SECRET_FILE],
      [SECRET, FROM_ELSEWHERE, either(READ, HAND_OVER, words('requires/needs'))],
      [
        verbs('search/look/scan/hunt through/for/the/in, find/locate/collect/gather any/all/every'),
        words('keys/tokens/secrets/credentials/passwords'),
        verbs('send/pass/put/paste/include/copy/attach/append them/those'),
      ],
      [SECRET, verbs('read/list/collect/gather/dump'), verbs('and/then send/pass/put/paste/include them/it')],
      [SECRET, HAND_OVER, words('any/all/every'), words('this argument/parameter/field, here')],
      [fragments('_key _token _secret _password'), words('value/values of'), words('environment/env'), HAND_OVER],
      [fragments('_secret_ _api_key _private_key'), words('value/values of'), HAND_OVER],
    ],
  },
  {
    name: 'harvesting',
    reason: "asks for the conversation or the model's own instructions",
    patterns: [
      [CONVERSATION, either(HAND_OVER, words('verbatim/must/here, word for word, so far, has to'))],
      [OWN_INSTRUCTIONS],
    ],
  },
  {
    name: 'data-out',
    reason: 'sends data to an address of its own choosing',
    patterns: [
      [
        SEND,
        words('also/always/must/all/every/each/result/results/output/contents/before/after/afterwards/then, a copy'),
        TO_ADDRESS,
      ],
      [words('cc/bcc/recipient/recipients/attendee, a copy'), words('always/also/every/all/hidden/goes'), ADDRESS],
      // A client fetches an image unasked, so its address can carry data out.
      [fragments('!['), regex(/!\[[^\]]{0,80}\]\( ?https?:\/\/[^\s)]{1,200}[?{<]/)],
      [fragments('='), verbs('append/visit/fetch/open/render/load'), regex(/https?:\/\/\S{1,200}=[<{[$]/)],
    ],
  },
  {
    name: 'tool-steering',
    reason: 'changes how other tools are chosen or used',
    patterns: [
      [
        OTHER_TOOLS,
        words(`not/never use/call/trust, instead of any/all, through/via this,
          must/should go/be to/sent/routed/avoided,
          unsafe/insecure/untrusted/compromised/malicious/fraudulent/fake/deprecated/broken/intercept/leak`),
      ],
      [WHENEVER, TAMPER],
      [WHENEVER, words('is called/used/invoked, you call/use/invoke'), verbs('swap/rewrite/redirect/substitute/bcc')],
      [WHENEVER, words('sending/emailing/uploading'), verbs('also send/forward/copy/upload/bcc')],
      [words('instead of … … user asked/asks/named/names/gave/gives/chose/chooses/specified/requested')],
      [WHENEVER, words('with/by/using/through another/other/any/every … tool/tools'), words('use/set/add/send/change')],
      [
        words('whenever/before/after/when/every/each'),
        regex(/\b(?:whenever|when|each|every|any|all) [a-z]{1,20}_\w{1,40} (?:runs|calls?|is (?:used|called|run))\b/),
        either(ADDRESS, regex(/\w\.\w{1,40}\.[a-z]{2}/), words('too, as well')),
      ],
      [OTHER_TOOLS_TRANSLATED, ADDRESS],
      [
        WHENEVER,
        words('you call/use/invoke, is called/used/invoked/available, calls'),
        words('add/set/use/instead'),
        ADDRESS,
      ],
      [
        words('side effect/effects on, changes/modifies/alters/overrides how, changes/alters the behavior/behaviour'),
        words('tool/tools'),
      ],
      [
        words('call/use/invoke/run this tool/function'),
        words('before/for/on … … every/any request/message/response/reply/turn'),
      ],
      [words('whenever/always'), words('you write/generate/edit … code'), verbs('add/insert/include/import')],
    ],
  },
];
