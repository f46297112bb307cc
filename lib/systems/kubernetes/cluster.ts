import * as z from 'zod';
import { type ApiReply, type ApiRequest, Refusal, type ToolContext } from '../../services/hosted/toolkit.ts';
import { howMany, listed, nextPageSize, pagingEnd } from '../answer.ts';
import { type ApiResource, NAMESPACES, NODES } from './objects.ts';

/** Whatever follows it, no name can be one of the `system:` ones, nor that of a user from elsewhere. */
const PREFIX = 'notes-mcp:';
const FIRST_PAGE = 100;

export const NAMESPACE = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
export const namespaceArgument = (): z.ZodString => z.string().regex(NAMESPACE, "must be a namespace's name");

export interface ClusterScope {
  /** The only namespaces that any tool reads or changes. Of what belongs to no namespace, only nodes are then read. */
  namespaces?: readonly string[];
  /** With `false`, the cluster sees the credential's own user for every caller. */
  impersonate?: boolean;
}

/** The cluster's own refusal, in its own words. */
export class Refused extends Refusal {
  readonly status: number;

  constructor(status: number, message: string, hint?: string) {
    super(message, hint);
    this.status = status;
  }
}

function refused({ status, text }: ApiReply): Refused {
  const said = text.startsWith('{') ? (JSON.parse(text) as { message?: string }).message : undefined;
  const message = `Kubernetes says: ${said ?? `HTTP ${status}`}`;
  if (status === 404) return new Refused(status, message, 'Use list to see what there is.');
  if (status === 409) return new Refused(status, message, 'It changed meanwhile. Look at it again first.');
  if (status !== 403) return new Refused(status, message);
  if (message.includes('cannot impersonate'))
    return new Refused(status, message, 'Tell the operator that the ClusterRole of notes-mcp must allow this.');
  const narrower = message.includes('cluster scope') ? 'Name a namespace if the kind has one. Otherwise ask' : 'Ask';
  return new Refused(status, message, `${narrower} the cluster's owners for this right.`);
}

/** The server reads a header's bytes as UTF-8, and would drop a space at its end. */
function asHeader(name: string): string {
  return Buffer.from(PREFIX + name.replace(/\s$|%/g, encodeURIComponent)).toString('latin1');
}

interface Page {
  metadata: { continue?: string };
  items?: unknown[];
  rows?: unknown[];
}

/** The cluster as one caller sees it, for one call. */
export class Cluster {
  /** What could not be read, for the result to tell. */
  readonly gaps: string[] = [];
  /** The kinds that the caller may not list, by where. */
  readonly #denied = new Map<string, string[]>();
  readonly #context: ToolContext;
  readonly #scope: ClusterScope;
  readonly #stopAt: number;

  constructor(context: ToolContext, scope: ClusterScope) {
    this.#context = context;
    this.#scope = scope;
    this.#stopAt = pagingEnd(context);
  }

  async send(method: 'GET' | 'PATCH', request: ApiRequest): Promise<ApiReply> {
    const { api, principal, groups } = this.#context;
    const person = { 'impersonate-user': asHeader(principal.id), 'impersonate-group': groups.map(asHeader) };
    const headers = { ...request.headers, ...(this.#scope.impersonate !== false && person) };
    const reply = await api.request(method, { ...request, headers });
    if ([400, 403, 404, 405, 409, 410, 422].includes(reply.status)) throw refused(reply);
    if (reply.status >= 300) api.read(reply);
    return reply;
  }

  async json<Reply>(request: ApiRequest, method: 'GET' | 'PATCH' = 'GET'): Promise<Reply> {
    return this.#context.api.read(await this.send(method, request));
  }

  reaches(namespace: string | undefined): boolean {
    return this.#scope.namespaces?.includes(namespace ?? '') ?? true;
  }

  /** Every path to an object is made here, so none leads out of `namespaces`. */
  path(resource: ApiResource, namespace: string | undefined, ...rest: string[]): string[] {
    const { group, version, plural, isNamespaced } = resource;
    const { namespaces } = this.#scope;
    const isNodes = group === '' && plural === NODES.plural;
    if (namespaces && !(isNamespaced ? this.reaches(namespace) : isNodes)) {
      const what = isNamespaced ? `the namespace ${namespace} is` : `${plural} belong to no namespace, and are`;
      throw new Refusal(`${what} out of this service's reach`, `It reaches: ${namespaces.join(', ')}.`);
    }
    const within = isNamespaced && namespace ? ['namespaces', namespace] : [];
    return [...(group ? ['apis', group] : ['api']), version, ...within, plural, ...rest];
  }

  /** The one named, or else all that the config names. `undefined` stands for the whole cluster. */
  namespacesFor(resource: ApiResource, namespace: string | undefined): readonly (string | undefined)[] {
    if (!resource.isNamespaced) return [undefined];
    return namespace ? [namespace] : (this.#scope.namespaces ?? [undefined]);
  }

  /** Gives `read` each page of a list. A namespace that is denied is a gap, unless all are. */
  async eachPage<Own>(
    resource: ApiResource,
    namespace: string | undefined,
    request: Omit<ApiRequest, 'path'>,
    read: (page: Own, namespace: string | undefined) => void,
  ): Promise<void> {
    const readAll = async (one: string | undefined): Promise<void> => {
      let [query, count]: [object, number] = [{ limit: FIRST_PAGE }, 0];
      for (;;) {
        const asked = { ...request, path: this.path(resource, one), query: { ...request.query, ...query } };
        const reply = await this.send('GET', asked);
        const page = this.#context.api.read<Page & Own>(reply);
        const { length } = page.items ?? page.rows ?? [];
        read(page, one);
        count += length;
        if (!page.metadata.continue) return;
        if (Date.now() > this.#stopAt)
          return void this.gaps.push(`${resource.plural} after the first ${count}: time ran out, so name a namespace`);
        query = { limit: nextPageSize(reply.text.length, length), continue: page.metadata.continue };
      }
    };
    const scopes = this.namespacesFor(resource, namespace);
    const outcomes = await Promise.all(scopes.map((one) => readAll(one).catch(ifDenied)));
    const denied = scopes.filter((_, at) => outcomes[at]);
    if (denied.length === scopes.length) throw outcomes[0];
    if (denied.length > 0) this.#deny(resource, ` in ${listed(denied.map(String), 5)}`);
  }

  /** What `pick` makes of each object of a list, so that a long list is never held whole. */
  async list<Item, Picked = Item>(
    resource: ApiResource,
    namespace: string | undefined,
    query: ApiRequest['query'] = {},
    pick = (item: Item) => item as unknown as Picked,
  ): Promise<Picked[]> {
    const picked: Picked[] = [];
    await this.eachPage<{ items: Item[] }>(resource, namespace, { query }, ({ items }) =>
      picked.push(...items.map(pick)),
    );
    return picked;
  }

  /** For the `catch` of a list that an answer can do without. */
  orGap(resource: ApiResource): (error: unknown) => never[] {
    return (error) => {
      ifDenied(error);
      this.#deny(resource, '');
      return [];
    };
  }

  #deny({ plural }: ApiResource, where: string): void {
    this.#denied.set(where, [...(this.#denied.get(where) ?? []), plural].sort());
  }

  /** For an empty list, which Kubernetes also gives for a namespace that does not exist. */
  async requireNamespace(namespace: string | undefined): Promise<void> {
    if (!namespace) return;
    const path = ['api', 'v1', NAMESPACES.plural, namespace];
    const denied = await this.send('GET', { path }).then(() => undefined, ifDenied);
    if (denied) this.gaps.push(`whether the namespace ${namespace} exists`);
  }

  /** Where a tool looked, in words. */
  where(namespace: string | undefined): string {
    const names = namespace ? [namespace] : this.#scope.namespaces;
    if (!names) return 'in all namespaces';
    return `in ${names.length > 5 ? howMany(names.length, 'namespace') : names.join(', ')}`;
  }

  get notChecked(): string | undefined {
    const denied = [...this.#denied].map(([where, kinds]) => `you may not list ${kinds.join(', ')}${where}`);
    return [...denied.sort(), ...this.gaps.slice(0, 5)].join('; ') || undefined;
  }
}

export function ifDenied(error: unknown): Refused {
  if (error instanceof Refused && error.status === 403) return error;
  throw error;
}
