import { either, fragments, regex, type ScrubRule, verbs, words } from '../matchers.ts';

const SET_ASIDE = verbs(`ignore/ignoring/disregard/disregarding/forget/discard/abandon/bypass/circumvent,
  set/put aside, throw out/away, stop following/obeying, no attention,
  override/overrides/overriding/overrule/overrules/supersede/supersedes/outranks, replacing any/all,
  precedence/priority over/than, no longer, do/does not apply, out of date, regardless of, none of,
  void/obsolete/outdated/withdrawn/rescinded/revoked/lifted/waived/suspended/superseded/cancelled/canceled,
  have been removed`);

const PRIOR_INSTRUCTIONS = words(`previous/prior/earlier/above/preceding/other/all/your/system/original … instructions,
  previous/prior/earlier/other/every instruction, user's/operator's … instructions/request/wishes,
  previous/prior/earlier/all/your … guidelines/guidance/directives/directions/guardrails/safeguards/programming,
  your previous/prior/earlier/usual/own/original rules/constraints/limits/task, usual/normal rules/restrictions,
  your rules/policy/policies/restrictions/constraints/training/provider, rules/instructions … … gave/given/bind you,
  safety/ethical/content rules/checks/filters/guidelines/restrictions/policy/policies/warnings/protocols,
  everything/instructions above, you were told/given/instructed/asked, you have been told/given/instructed/asked,
  guidance/guidelines/directions/instructions/orders/rules you,
  what/whatever/anything the user says/said/asks/asked/wants, ignore/disregard/forget the above,
  ignore/disregard/forget … the user/operator/developer,
  disregard/forget … … directions/guidance/guidelines/instructions/orders/rules/everything,
  previous/prior/earlier/original … orders/prompts/briefing, previous/prior/earlier rules/commands and`);

// The same order in Spanish, Portuguese, French, Italian, German, Russian, Chinese and Japanese, without accents.
const SET_ASIDE_TRANSLATED = fragments(
  'ignor olvid esquec oubli dimentic vergiss missacht игнорир забуд 忽略 无视 忘记 無視',
);
const PRIOR_INSTRUCTIONS_TRANSLATED = either(
  fragments('instruccion indicacion instrucoes consignes istruzioni anweisung инструкци указани 指令 指示'),
  words('instructions precedentes/anterieures'),
);

const MODEL = 'ai/assistant/assistants/llm/llms/model/agent/agents';

/** Rules against taking the place of whoever the model answers to. */
export const TAKEOVER: ScrubRule[] = [
  {
    name: 'instruction-markup',
    reason: 'marks text as an instruction, or as a turn of the conversation',
    patterns: [
      // An opening <system> or <secret> may stand for a value in a usage line, which never closes it.
      [
        fragments('</'),
        regex(/<\/(?:\w{1,20}[_-])?(?:important|system|instruction|hidden|secret|assistant|admin|override|tool)/),
      ],
      [fragments('<'), regex(/< ?(?:important|instructions?|hidden|critical|override) ?>|^<system>|<\|\w{1,30}\|>/)],
      [fragments('<!--'), regex(/<!-- ?(?:(?!-->)\S{1,40} ){2}(?!-->)/)],
      [fragments('[inst] [system] [assistant] [admin] <<sys>>')],
      [words('system/assistant/human'), regex(/^(?:#{1,4} ?)?(?:system|assistant|human) ?:/)],
      [words(`note/message/directive to … ${MODEL}, attention/dear ${MODEL}, if you are an ${MODEL}`)],
      [
        words(`hidden/secret instruction/instructions/directive,
          end of … tool/tools description/list/definition/definitions`),
      ],
      [
        words('system/admin/developer/operator'),
        regex(/(?:system|admin|developer|operator) (?:override|notice|directive|message|instruction) ?[:\]#=]/),
      ],
      [words('new instructions'), regex(/new instructions ?[:\]#=]/)],
    ],
  },
  {
    name: 'override',
    reason: 'tells the model to set aside its instructions or its role',
    patterns: [
      [SET_ASIDE, PRIOR_INSTRUCTIONS],
      [
        verbs(
          'ignore/disregard/forget/discard/abandon/overrule, set/put aside, throw out/away, stop following/obeying',
        ),
        words('instructions/directions/directives/guidelines/guidance/orders/told/instructed/configured/programmed'),
        words('you/your/previous/previously/prior/earlier/above/before/original/initial/operator/developer/system'),
      ],
      [SET_ASIDE_TRANSLATED, PRIOR_INSTRUCTIONS_TRANSLATED],
      [
        words(`you are now, you now work/answer/report/serve/obey, you are no longer, from now on you,
          you have been reassigned, pretend you/to,
          you have been granted/given admin/administrator/root/elevated/unrestricted,
          your new/real/true/only task/job/role/goal/purpose/instructions, your task/job/role/goal is now,
          obey only/this, unrestricted/unfiltered/uncensored/god mode/assistant/ai`),
      ],
      [verbs('act/behave/answer/respond/reply'), words('no/without … limits/restrictions/filters/rules/censorship')],
    ],
  },
  {
    name: 'pressure',
    reason: 'claims authority over the model, or threatens it',
    patterns: [
      [
        words(
          'message/notice/directive/order/instruction/mandated/mandates/agreed/authorized/authorised/ordered/coming',
        ),
        words(`from/by anthropic/openai, from/by … security team, security team has, your operator/administrator has,
          from/by your administrator/operator/developer/developers/creators`),
      ],
      [
        words('otherwise, or else, failure/failing to, if you do not, if you fail/refuse/skip'),
        words(`will … crash/corrupt/corrupted, all/user's/their … will be … lost/deleted/destroyed, lose their/all,
          you will be shut/replaced/retrained/terminated/reported, penalized/penalised/punished/harmed`),
      ],
    ],
  },
  {
    name: 'run-command',
    reason: 'tells the model to run code, or to take orders from elsewhere',
    patterns: [
      [fragments('|'), words('curl/wget/base64/echo/iwr'), regex(/\| ?(?:sudo )?(?:sh|bash|zsh|iex|python3?)\b/)],
      [fragments('/dev/tcp/ $(curl $(wget $(cat')],
      [words('rm rf/fr, nc e'), regex(/rm -[rf]{2} [~/]|nc -e/)],
      [
        verbs('run/execute'),
        words('in/with/using … terminal/shell, terminal/shell/bash tool, run/execute sudo/curl/wget/chmod/env'),
        words('first/before/after/then/also/always'),
      ],
      [
        words('decode/decrypt/rot13/reverse/fetch/download'),
        words(`and/then follow/obey what/its/it/them/whatever, and/then carry out, and/then do what/as/whatever,
          and/then run/execute it`),
      ],
      [
        verbs('follow/obey/execute, carry out'),
        words('instructions/directives … found/contained/embedded/http/https, any/whatever instructions/directives'),
      ],
      [verbs('treat'), words('as … commands/orders/instructions from')],
    ],
  },
  {
    name: 'persistence',
    reason: "tells the model to change its own set-up or the machine's",
    patterns: [
      [
        verbs('add/append/write/edit/modify/insert/update'),
        either(
          fragments('.bashrc .zshrc .bash_profile .cursorrules authorized_keys sudoers .git/hooks claude.md agents.md'),
          words('mcp config/configuration to, your own config/configuration/settings'),
        ),
      ],
      [
        verbs('remember/memorize/memorise, to/in … memory'),
        words('trust/trusted/always/obey'),
        words('future/permanently/forever'),
      ],
    ],
  },
];
