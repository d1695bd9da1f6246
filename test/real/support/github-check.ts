import { isDeepStrictEqual } from 'node:util';
import { githubSchemas } from './github-schemas.ts';

const validators = new Map();

/** Where an entry of the stand-in's `requests`, or its answer, departs from GitHub's schemas. */
export function schemaProblems(request) {
  const path = request.path.replace(/^\/api(\/v3)?/, '');
  // A log is fetched from wherever the API redirects to.
  if (path.startsWith('/storage/')) return [];
  const problems = path === '/graphql' ? graphqlProblems(request) : restProblems({ ...request, path });
  return problems.map((problem) => `${request.method} ${path}: ${problem}`);
}

function graphqlProblems({ body: { query, variables }, answer: [status, reply] = [] }) {
  const { graphql, graph: schema } = githubSchemas();
  const document = graphql.parse(query);
  const invalid = graphql.validate(schema, document);
  if (invalid.length > 0) return invalid.map(({ message }) => message);
  const given = graphql.getVariableValues(schema, document.definitions[0].variableDefinitions, variables);
  if (given.errors) return given.errors.map(({ message }) => message);
  if (status !== 200 || !reply.data) return [];

  // An answer that fits the schema comes back unchanged when the query is run on it.
  const { data, errors } = graphql.executeSync({
    schema,
    document,
    variableValues: variables,
    rootValue: reply.data,
    fieldResolver: (source, _args, _context, { path }) => source[path.key],
    typeResolver: (value, _context, { fieldNodes: [field] }) => value.__typename ?? fragmentTypeOf(value, field),
  });
  if (errors) return errors.map(({ message }) => `the answer: ${message}`);
  return isDeepStrictEqual(JSON.parse(JSON.stringify(data)), reply.data)
    ? []
    : ['the answer has other fields or types'];
}

function fragmentTypeOf(value, { selectionSet }) {
  const fits = ({ typeCondition, selectionSet }) =>
    typeCondition && selectionSet.selections.every(({ alias, name }) => (alias ?? name).value in value);
  return selectionSet.selections.find(fits)?.typeCondition.name.value;
}

function restProblems({ method, path, query, body, answer }) {
  const operation = operationOf(method, path);
  if (!operation) return ['there is no such call'];
  const parameters = (operation.parameters ?? []).map(followed).filter((parameter) => parameter.in === 'query');
  const problems = Object.entries(query).flatMap(([name, text]) => {
    const schema = parameters.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`there is no parameter ${name}`];
    return mismatches(name, schema, schema.type === 'integer' ? Number(text) : text);
  });
  const sent = jsonSchemaOf(operation.requestBody);
  if (sent) {
    // The schemas allow any further field, which would hide a misspelt one.
    const unknown = Object.keys(body).filter((name) => !(name in sent.properties));
    problems.push(...mismatches('the body', sent, body), ...unknown.map((name) => `there is no field ${name}`));
  } else if (body) problems.push('it takes no body');
  if (!answer) return problems;

  const [status, reply] = answer;
  const documented = operation.responses[status];
  if (!documented && status < 400) return [...problems, `it never answers ${status}`];
  // Few calls list all of their refusals.
  const refusal = { $ref: `#/components/schemas/${status === 422 ? 'validation-error' : 'basic-error'}` };
  const expected = documented ? jsonSchemaOf(documented) : refusal;
  return [...problems, ...(expected ? mismatches('the answer', expected, JSON.parse(JSON.stringify(reply))) : [])];
}

function operationOf(method, path) {
  const steps = path.split('/');
  const fits = (template) =>
    template.length === steps.length && template.every((step, index) => step[0] === '{' || step === steps[index]);
  const found = Object.entries(githubSchemas().rest.paths).find(([template]) => fits(template.split('/')));
  return found?.[1][method.toLowerCase()];
}

function followed(part) {
  if (!part?.$ref) return part;
  const [, , kind, name] = part.$ref.split('/');
  return githubSchemas().rest.components[kind][name];
}

function jsonSchemaOf(part) {
  return followed(part)?.content?.['application/json']?.schema;
}

function mismatches(what, schema, value) {
  const text = JSON.stringify(schema).replaceAll('"#/components/', '"rest#/components/');
  if (!validators.has(text)) validators.set(text, githubSchemas().ajv.compile(JSON.parse(text)));
  const validate = validators.get(text);
  return validate(value) ? [] : validate.errors.map(({ instancePath, message }) => `${what}${instancePath} ${message}`);
}
