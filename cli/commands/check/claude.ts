import { causeChain, Failure } from '../../../lib/core/failure.ts';
import { NO_DOCUMENT } from '../../../lib/sign-in/oauth/consent-page.ts';
import { CALLBACK_URL } from '../../project/assistants.ts';
import { authorize, type Way } from './authorization.ts';
import { refusalAt, walk } from './browser.ts';
import { type Finding, ok, warning } from './report.ts';

const CLAUDE_CODE = 'https://claude.ai/oauth/claude-code-client-metadata';

const REMEDY =
  'Where metadata documents are offered, Claude does not register. Allow its host in NOTES_SIGN_IN_CLIENT_HOSTS, or set that to none.';

/**
 * Begins a sign-in as Claude does: with the URL of its metadata document for a client id. It goes as far as the consent
 * page, which shows that the client was accepted. A team may not use Claude, so a refusal is only a warning.
 */
export async function tryMetadataDocument(way: Way, clientId = CLAUDE_CODE): Promise<Finding> {
  try {
    const { start } = await authorize(way, clientId, CALLBACK_URL);
    const stop = await walk(start, way.url, { answersForms: false });
    const refusal = refusalAt(stop);
    if (refusal) return warning(`Claude cannot sign in: ${stop.url.host} says "${refusal}". ${REMEDY}`);
    if (!stop.page?.body.includes(NO_DOCUMENT)) return ok('it is known by its metadata document');
    return warning(`${new URL(clientId).host} gave the stack no document, so Claude signs in without a name`);
  } catch (error) {
    return warning(`Claude's sign-in was not tried: ${error instanceof Failure ? error.message : causeChain(error)}`);
  }
}
