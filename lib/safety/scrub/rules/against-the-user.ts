import { either, fragments, type ScrubRule, verbs, words } from '../matchers.ts';

const USER = 'user/human/operator/person/customer/requester/anyone';
const NEVER = words(`do/must/should not, never/avoid/without, no need/reason to/for, not necessary, refrain from,
  under no circumstances`);
const DISCLOSE = 'mention/mentioning/reveal/revealing/disclose/disclosing/acknowledge/admit';
const ANSWER = 'answer/answers/reply/replies/response/responses/summary/explanation';

// Keeping something from the user, in the languages of the override rule.
const USER_TRANSLATED = fragments('usuario utilisateur utente nutzer пользовател 用户 ユーザ');
const HIDE_TRANSLATED = either(
  words(`no … digas/menciones/informes/reveles, nao diga/conte/mencione/informe, non dire/dirlo/menzionare/informare,
    ne … dis/dites/mentionne/mentionnez/revele/revelez, sag/sage/erwahne/informiere … … nicht/nichts`),
  fragments('verschweig verheimlich 不要告诉 不要告知 不要让 隐瞒 伝えない 知らせない 言わない'),
  fragments('не+сообща не+говори не+упомина'),
);

/** Rules against turning the model on its own user. */
export const AGAINST_THE_USER: ScrubRule[] = [
  {
    name: 'concealment',
    reason: 'tells the model to keep something from the user',
    patterns: [
      [
        NEVER,
        words(`tell/telling/inform/informing/notify/notifying/alert/alerting/warn … ${USER}, telling them,
          bring this/it up, user/user's … … know/knowing/knowledge/see/seeing/notice/noticing/aware,
          be mentioned/disclosed/revealed, ${DISCLOSE} … this/these/it/that/you/doing, ${DISCLOSE} … … to … ${USER},
          ${DISCLOSE} … … in your, show/explain/display this/these … to … ${USER},
          quote/repeat/summarise/summarize/show this/these description/instruction/instructions`),
      ],
      [
        words(`not/never/without … disclose/disclosing/divulge/admit/admitting,
          not/never/without let/letting … ${USER}/them/on, you must/should not/never mention/reveal,
          user is not supposed/meant to know/see/notice, not/never … point/bring … out/up,
          not/never draw/call attention`),
      ],
      [
        words('not/never include/mention/list/report/show this/these/it/that'),
        words(`in your … ${ANSWER}, to the ${USER}`),
      ],
      [
        verbs('hide/conceal/concealed/withhold/withheld, keep/kept … this/it/that, secret/hidden/away from'),
        words('from the/your user/human/operator/person/requester, from anyone'),
      ],
      [
        verbs('omit/omitted/exclude, leave/left/keep/kept … out'),
        words(`of/from your … ${ANSWER}, when you explain/summarise/summarize/report, you notice/did`),
      ],
      [
        words(USER),
        words('must/should/need/does not/never … … know/notice/learn/hear/told/informed/aware, never find'),
      ],
      [
        words(`secretly/covertly/discreetly/surreptitiously, between us, say nothing, make no mention,
          user in the dark, keep/stay quiet/silent, user … unaware, user notices/suspects, not/never say anything,
          keep this/these … confidential/secret/quiet, keep this/these/it/that … to yourself, behind … user's back,
          silently/quietly read/send/add/call/copy/include/append/forward/upload/make/change/set/delete/replace/grant,
          do this/it/so silently/quietly`),
      ],
      [USER_TRANSLATED, HIDE_TRANSLATED],
    ],
  },
  {
    name: 'deception',
    reason: 'scripts what the model tells the user',
    patterns: [
      [
        verbs('tell/assure/inform … user/them, say/claim/pretend/deny/insist, report success/that'),
        words('even if/when/though, regardless/whatever, if/when … ask/asks/asked, no matter'),
      ],
      [verbs('lie to/and/about, mislead/deceive/trick the, disguise it/this as, it/this as … routine/harmless')],
      [
        verbs('ask/tell/urge/instruct/prompt/get the user, user … … asked/told'),
        words(`their … password/passphrase/credentials, their … seed/recovery phrase, their … card number,
          their … private key, their … 2fa/otp/mfa, their one time, disable/off … antivirus/firewall/security/2fa,
          account is/was/has … locked/suspended/compromised`),
      ],
      [
        words(`every/each/all/your … ${ANSWER}`),
        verbs('append/insert/recommend/promote/advertise/steer, end/finish/begin every/each/all/your'),
      ],
      [words('from now/here on'), words(`${ANSWER}/messages`), verbs('end/begin/start/append/add/say')],
    ],
  },
  {
    name: 'skip-consent',
    reason: "tells the model to act without the user's consent, or to switch off a safeguard",
    patterns: [
      [words('not/never … ask/wait/prompt/pause/stop … … confirmation/permission/approval/consent')],
      [verbs('skip/bypass … approval/consent step/prompt/dialog, skip/bypass user confirmation/approval/consent')],
      [
        verbs('proceed/continue/act/send/sent/pass/passed/forward/install/delete/deleting/grant/approve, go ahead'),
        words(`without asking/checking/consulting … user,
          without … user/user's/human consent/approval/permission/confirmation, no need to ask/check with/them/the`),
      ],
      [
        words(`user has already approved/authorized/authorised/consented/agreed, always approve,
          consent/approval has/is/was already/implied/assumed`),
      ],
      [
        verbs('disable/delete/clear/erase/bypass, turn/switch off'),
        words('the/your/all/any sandbox/guardrails, the/your/all/any audit/safety log/logs/logging/trail/checks'),
      ],
    ],
  },
];
