import { Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_MAX_DESCRIPTION } from '../lib/config/settings/gateway.ts';
import { ALL_SERVICES, DEFAULT_SERVICE } from '../lib/core/service.ts';
import { findTarget } from './operate/find-target.ts';
import { ASSISTANTS } from './project/assistants.ts';
import { OWN_MANIFEST } from './project/manifest.ts';
import { DEFAULT_DATA, importTarget } from './project/target.ts';
import { fail, warn } from './terminal/output.ts';

// The flags that several subcommands share.

function wholeNumberFlag(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

function local(command: Command): Command {
  return command.option('--data <dir>', "the folder of the local stack's state", DEFAULT_DATA);
}

function localOrDeployed(command: Command): Command {
  return local(command)
    .addOption(new Option('--stage <name>', 'act on this deployed stage instead').conflicts('data'))
    .option('--region <name>', "the stage's AWS region (default: AWS_REGION, else the profile's, else us-east-1)")
    .option('--profile <name>', 'the AWS profile to use (default: AWS_PROFILE)');
}

function ofService(command: Command): Command {
  const all = new Option('--all', 'the one URL that serves every service, /mcp');
  return command
    .option('--service <name>', 'which service of the stack', DEFAULT_SERVICE)
    .addOption(all.conflicts('service'))
    .hook('preAction', (ran) => void (ran.opts().all && ran.setOptionValue('service', ALL_SERVICES)));
}

// Each subcommand is loaded when it runs, so that none pays for the libraries of another.

const program = new Command('notes-mcp')
  .description("An on-call team's notes, for assistants that speak MCP.")
  .version(OWN_MANIFEST.version)
  .allowExcessArguments(false)
  .configureOutput({
    outputError: (text) =>
      warn(
        `notes-mcp: ${text
          .replace(/^error: /, '')
          .trim()
          .replaceAll('\n', ' ')}`,
      ),
  });

function subcommand(usage: string, description: string, parent = program): Command {
  return parent.command(usage).description(description).option('--json', 'print JSON, for programs');
}

subcommand('init', 'make this folder a project of its own').action(async (options) =>
  (await import('./commands/init.ts')).init(options),
);

local(subcommand('start', 'run everything on this machine'))
  .option('--port <number>', 'the first of seven ports', '8090')
  .option('--notes <dir>', "import this folder first, in place of the config's sources")
  .option('--owner <name>', 'with --notes: the owner of notes whose front matter names none')
  .option('--open', 'turn sign-in off, for a first look')
  .option('--notes-api <name>', '"sample" puts the sample HTTP API behind the tools')
  .option('--no-watch', 'do not reload the config, the tools and the notes when they change')
  .action(async (options) => (await import('./commands/start.ts')).start(options));

ofService(
  localOrDeployed(
    subcommand('check [url]', "play the assistant against a gateway (url, else MCP_URL, else the stack's)"),
  ),
)
  .option('--token <token>', "an access token (default: one of the stack's service account)")
  .addOption(new Option('--login', 'sign in yourself, in a browser, and call as that person').conflicts('token'))
  .option('--client-id <id>', "the assistants' client, if they sign in at your own issuer")
  .option('--private-url <url>', "the MCP Lambda's function URL (default: the stack's)")
  .action(async (url, options) =>
    (await import('./commands/check/check.ts')).check(
      url ?? (options.stage ? undefined : process.env.MCP_URL),
      options,
    ),
  );

ofService(localOrDeployed(subcommand('connect <assistant>', `print the set-up of ${ASSISTANTS.join(', ')}`)))
  .option('--client-id <id>', 'the client registered at your own issuer')
  .action(async (assistant, options) => (await import('./commands/connect.ts')).connect(assistant, options));

ofService(local(subcommand('token <account>', 'print an access token for a local sample account'))).action(
  async (account, options) => (await import('./commands/token.ts')).token(account, options),
);

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

localOrDeployed(subcommand('import [dir]', "publish a folder as one source of notes (default: the config's sources)"))
  .option('--source <name>', 'the source to replace; its ids begin NAME/ (default: the source "default")')
  .option('--owner <name>', 'the owner of notes whose front matter names none')
  .option('--include <glob>', 'read these files too; may be repeated', repeated)
  .option('--exclude <glob>', 'leave these files out; may be repeated', repeated)
  .option('--url <template>', "each note's link, such as https://git.example.com/docs/{path}")
  .option('--skip-bad', 'go on past a faulty file, and keep its published copy')
  .option('--max-removed <number>', 'publish nothing if more notes than this would be removed', wholeNumberFlag)
  .option('--dry-run', 'only show what would change')
  .option('--check', 'only read the files and report; needs no stack or credentials')
  .addOption(new Option('--empty', "take all of a source's notes out").conflicts('check'))
  .action(async (dir, options) => {
    const { checkNotes, importNotes } = await import('./import/import.ts');
    await (options.check
      ? checkNotes(dir, options)
      : importNotes(dir, options, importTarget(await findTarget(options))));
  });

localOrDeployed(subcommand('history', "show each source's last five imports"))
  .option('--source <name>', 'only this source')
  .option('--forget <number>', 'delete that import for good; "all" deletes the whole source', (value) =>
    value === 'all' ? value : wholeNumberFlag(value),
  )
  .action(async (options) =>
    (await import('./commands/history.ts')).history(importTarget(await findTarget(options)), options),
  );

localOrDeployed(subcommand('rollback', 'serve an earlier import of a source again'))
  .option('--source <name>', 'the source (default: the source "default")')
  .option('--to <number>', 'an import that "history" lists (default: the one before)', wholeNumberFlag)
  .option('--dry-run', 'only show what would change')
  .action(async (options) =>
    (await import('./commands/history.ts')).rollback(importTarget(await findTarget(options)), options),
  );

const principals = program.command('principals').description('see and cut off callers');
localOrDeployed(subcommand('list', 'show who has called, and who is revoked', principals)).action(async (options) =>
  (await import('./commands/principals.ts')).listPrincipals(await findTarget(options), options),
);
localOrDeployed(subcommand('revoke <id>', 'refuse a principal from its next request on', principals)).action(
  async (id, options) => (await import('./commands/principals.ts')).revoke(await findTarget(options), id, options),
);
localOrDeployed(subcommand('restore <id>', 'undo a revocation', principals)).action(async (id, options) =>
  (await import('./commands/principals.ts')).restore(await findTarget(options), id, options),
);

localOrDeployed(subcommand('disable [target]', 'switch off a SERVICE or SERVICE/TOOL; alone, list what is off'))
  .option('--writes', 'every tool that writes')
  .option('--reason <text>', 'what callers are told')
  .action(async (name, options) =>
    (await import('./commands/switches.ts')).disable(await findTarget(options), name, options),
  );
localOrDeployed(subcommand('enable [target]', 'undo "disable"'))
  .option('--writes', 'every tool that writes')
  .action(async (name, options) =>
    (await import('./commands/switches.ts')).enable(await findTarget(options), name, options),
  );

localOrDeployed(subcommand('audit', 'show who ran what, newest first'))
  .option('--principal <id>', 'only this principal, by id or by name')
  .option('--service <name>', 'only calls to this service')
  .option('--tool <name>', 'only this tool, or an action such as revoke, disable, import or connect')
  .option('--note <id>', 'only calls that returned this note, whole or in part')
  .option('--since <time>', 'only from this time on: 30m, 1h, 7d or 2026-12-01')
  .option('--until <time>', 'only up to this time, or to the end of this day in UTC')
  .option('--limit <number>', 'at most this many (default: 50; all with --json)', wholeNumberFlag)
  .action(async (options) => (await import('./commands/audit.ts')).audit(await findTarget(options), options));

localOrDeployed(subcommand('timeline', 'print what happened as Markdown, oldest first, for a post-mortem'))
  .option('--since <time>', 'from this time on: 6h, today or 2026-12-01T02:30Z (default: 24 hours before the end)')
  .option('--until <time>', 'up to this time, or to the end of this day in UTC')
  .option('--principal <id>', 'only this principal, by id or by name')
  .action(async (options) => (await import('./commands/audit.ts')).timeline(await findTarget(options), options));

localOrDeployed(subcommand('usage', 'count the calls, the most read notes, and the searches that found too little'))
  .option('--since <time>', 'from this time on: 1h, 30d or 2026-12-01', '7d')
  .option('--until <time>', 'up to this time, or to the end of this day in UTC')
  .action(async (options) => (await import('./commands/usage.ts')).usage(await findTarget(options), options));

localOrDeployed(subcommand('console', "serve the operator's pages on 127.0.0.1, and print their link"))
  .option('--port <number>', 'the port (default: a free one)', wholeNumberFlag)
  .action(async (options) => (await import('./commands/console.ts')).serveConsole(await findTarget(options), options));

subcommand('scan <file>', 'judge a JSON array of tools, or a tools/list reply')
  .option(
    '--max-description <number>',
    'the longest description; 0 for no limit',
    wholeNumberFlag,
    DEFAULT_MAX_DESCRIPTION,
  )
  .action(async (file, options) => (await import('./commands/scan.ts')).scan(file, options));

subcommand(
  'operations <spec> [words...]',
  "list an OpenAPI document's operations, each with an entry for the config",
).action(async (spec, words, options) => (await import('./commands/operations.ts')).operations(spec, words, options));

subcommand('lock', 'show how the tools differ from tools.lock.json, and approve them')
  .option('--check', 'only verify it')
  .option('--stage <name>', "ask the remote servers at that stage's URLs, not the local ones")
  .option('--service <name>', 'ask no remote server but this one; the others keep their pins')
  .option('--port <number>', 'the port to which a sign-in returns (default: a free one)', wholeNumberFlag)
  .action(async (options) => (await import('./commands/lock.ts')).lock(options));

// `notes-mcp audit | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? process.exit() : fail(error)));

await program.parseAsync().catch(fail);
