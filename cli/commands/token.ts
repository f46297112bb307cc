import { Failure } from '../../lib/core/failure.ts';
import { hasSampleAccounts } from '../local/environment.ts';
import { localToken, requireStack } from '../local/target.ts';
import { requireService } from '../project/target.ts';
import { print, printJson } from '../terminal/output.ts';

interface TokenOptions {
  data: string;
  service: string;
  json?: boolean;
}

export async function token(account: string, { data, service, json }: TokenOptions): Promise<void> {
  const { environment, inventory } = await requireStack(data);
  if (!hasSampleAccounts(environment)) {
    throw new Failure('invalid_input', `this stack takes only the tokens of ${environment.NOTES_ISSUER}`, {
      hint: 'Get one there, or start it without NOTES_ISSUER.',
    });
  }
  requireService(
    inventory.services.map(({ name }) => name),
    service,
  );
  const accessToken = await localToken(data, environment, account, service);
  if (json) printJson({ token: accessToken });
  else print(accessToken);
}
