import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { type GitHubClient, MAX_PAGES } from './client.ts';

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  /** A node that the login may not read is null. */
  nodes: (T | null)[];
}

/** One of GraphQL's lists. Its first page comes as part of a larger query, and the rest by the id of its owner. */
export class Connection<T> {
  readonly schema: z.ZodType<Page<T>>;

  constructor(
    private readonly ownerType: string,
    private readonly name: string,
    private readonly fields: string,
    node: z.ZodType<T>,
  ) {
    const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
    this.schema = z.object({ pageInfo, nodes: z.array(node.nullable()) });
  }

  selection(moreArguments = ''): string {
    return `${this.name}(first: 100${moreArguments}) { pageInfo { hasNextPage endCursor } nodes { ${this.fields} } }`;
  }

  async readAll(client: GitHubClient, ownerId: string, first: Page<T>): Promise<(T | null)[]> {
    const query = `query($id: ID!, $after: String) {
      node(id: $id) { ... on ${this.ownerType} { ${this.selection(', after: $after')} } } }`;
    const Next = z.object({
      node: z
        .looseObject({})
        .transform((owner) => owner[this.name])
        .pipe(this.schema),
    });
    const all = [...first.nodes];
    for (let page = first, pages = 1; page.pageInfo.hasNextPage; pages++) {
      if (pages === MAX_PAGES)
        throw new KliqueError(`GitHub lists over ${MAX_PAGES} pages of ${this.name}.`, 'klique reads no more.', 1);
      const { data } = await client.query(query, { id: ownerId, after: page.pageInfo.endCursor }, Next);
      page = data.node;
      all.push(...page.nodes);
    }
    return all;
  }
}
